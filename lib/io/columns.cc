// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/columns.h"

#include "io/classes.h"
#include "io/decimal.h"

#include <cmath>

namespace gr::gpuradar::io {

std::array<double, 10> table<detection>::row(const layout& reports, const report_header& report,
                                             const detection& found)
{
    const double power = found.power;
    return {static_cast<double>(report.cpi),
            static_cast<double>(found.channel),
            report.time_s,
            static_cast<double>(found.range_cell),
            static_cast<double>(found.doppler_bin),
            reports.range_m(found.range_cell, report.cpi),
            reports.doppler_hz(found.doppler_bin, report.cpi),
            reports.range_rate_mps(found.doppler_bin, report.cpi),
            10 * std::log10(power),
            10 * std::log10(power / found.noise)};
}

std::array<double, 14> table<plot>::row(const layout& reports, const report_header& report,
                                        const plot& found)
{
    const double azimuth = found.azimuth_deg * M_PI / 180;
    const double elevation = found.elevation_deg * M_PI / 180;
    const double level = found.range_m * (std::isnan(elevation) ? 1.0 : std::cos(elevation));
    return {static_cast<double>(report.cpi),
            static_cast<double>(found.channel),
            report.time_s,
            found.range_m,
            found.doppler_hz,
            found.range_rate_mps,
            found.snr_db,
            static_cast<double>(found.cells),
            found.azimuth_deg,
            found.elevation_deg,
            mid_time_s(reports, report),
            level * std::sin(azimuth),
            level * std::cos(azimuth),
            found.range_m * std::sin(elevation)};
}

std::array<double, 10> table<target_record>::row(const layout& /*reports*/,
                                                 const report_header& /*report*/,
                                                 const target_record& found)
{
    return {static_cast<double>(found.look),
            found.time_s,
            found.range_m,
            found.range_rate_mps,
            found.azimuth_deg,
            found.elevation_deg,
            found.snr_db,
            static_cast<double>(found.plots),
            static_cast<double>(found.prfs),
            static_cast<double>(found.unfolded)};
}

std::array<double, 11> table<track_record>::row(const layout& /*reports*/,
                                                const report_header& /*report*/,
                                                const track_record& found)
{
    return {static_cast<double>(found.look),
            found.time_s,
            static_cast<double>(found.track),
            found.east_m,
            found.north_m,
            found.east_mps,
            found.north_mps,
            found.turn_deg_s,
            found.position_sigma_m,
            static_cast<double>(found.targets),
            static_cast<double>(found.misses)};
}

template <typename Record>
std::string csv_heading()
{
    std::string text;
    for (const column& each : table<Record>::columns)
        text.append(each.name).append(",");
    text.back() = '\n';
    return text;
}

template <typename Record>
void append_csv(std::string& text, const layout& reports, const report_header& report)
{
    const std::vector<record_class> classes = classes_of(reports, report);
    for (uint64_t record = 0; record < report.stored; ++record) {
        const auto values =
            table<Record>::row(reports, report, records_of<Record>(&report)[record]);
        for (size_t i = 0; i < values.size(); ++i) {
            if (!std::isnan(values[i]))
                append_decimal(text, values[i], table<Record>::columns[i].decimals);
            text += ',';
        }
        if (!classes.empty()) {
            text.append(csv_text(classes[record].name)).append(",");
            append_decimal(text, classes[record].score, 4);
            text += ',';
        }
        text.back() = '\n';
    }
}

template std::string csv_heading<detection>();
template std::string csv_heading<plot>();
template std::string csv_heading<target_record>();
template std::string csv_heading<track_record>();
template void append_csv<detection>(std::string&, const layout&, const report_header&);
template void append_csv<plot>(std::string&, const layout&, const report_header&);
template void append_csv<target_record>(std::string&, const layout&, const report_header&);
template void append_csv<track_record>(std::string&, const layout&, const report_header&);

} // namespace gr::gpuradar::io
