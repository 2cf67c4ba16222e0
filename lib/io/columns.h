// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <array>

// The columns of the result files: the one place that names them and says what they hold.
namespace gr::gpuradar::io {

struct column {
    const char* name;
    int decimals; //!< in text
};

//! The middle of a report's CPI, which is when its plots' ranges and azimuths hold.
inline double mid_time_s(const layout& reports, const report_header& report)
{
    return report.time_s + reports.span_s(report.cpi) / 2;
}

template <typename Record>
struct table;

template <>
struct table<detection> {
    static constexpr stream_kind kind = stream_kind::detections;
    static constexpr std::array<column, 10> columns{{{"cpi", 0},
                                                     {"channel", 0},
                                                     {"time_s", 9},
                                                     {"range_cell", 0},
                                                     {"doppler_bin", 0},
                                                     {"range_m", 4},
                                                     {"doppler_hz", 4},
                                                     {"range_rate_mps", 4},
                                                     {"power_db", 4},
                                                     {"snr_db", 4}}};
    static std::array<double, 10> row(const layout& reports, const report_header& report,
                                      const detection& found);
};

template <>
struct table<plot> {
    static constexpr stream_kind kind = stream_kind::plots;
    static constexpr std::array<column, 14> columns{{{"cpi", 0},
                                                     {"channel", 0},
                                                     {"time_s", 9},
                                                     {"range_m", 4},
                                                     {"doppler_hz", 4},
                                                     {"range_rate_mps", 4},
                                                     {"snr_db", 4},
                                                     {"cells", 0},
                                                     {"azimuth_deg", 4},
                                                     {"elevation_deg", 4},
                                                     {"mid_time_s", 9},
                                                     {"x_m", 4},
                                                     {"y_m", 4},
                                                     {"z_m", 4}}};
    static std::array<double, 14> row(const layout& reports, const report_header& report,
                                      const plot& found);
};

template <>
struct table<target_record> {
    static constexpr stream_kind kind = stream_kind::targets;
    static constexpr std::array<column, 10> columns{{{"look", 0},
                                                     {"time_s", 9},
                                                     {"range_m", 4},
                                                     {"range_rate_mps", 4},
                                                     {"azimuth_deg", 4},
                                                     {"elevation_deg", 4},
                                                     {"snr_db", 4},
                                                     {"plots", 0},
                                                     {"prfs", 0},
                                                     {"unfolded", 0}}};
    static std::array<double, 10> row(const layout& reports, const report_header& report,
                                      const target_record& found);
};

template <>
struct table<track_record> {
    static constexpr stream_kind kind = stream_kind::tracks;
    static constexpr std::array<column, 11> columns{{{"look", 0},
                                                     {"time_s", 9},
                                                     {"track", 0},
                                                     {"east_m", 4},
                                                     {"north_m", 4},
                                                     {"east_mps", 4},
                                                     {"north_mps", 4},
                                                     {"turn_deg_s", 3},
                                                     {"position_sigma_m", 4},
                                                     {"targets", 0},
                                                     {"misses", 0}}};
    static std::array<double, 11> row(const layout& reports, const report_header& report,
                                      const track_record& found);
};

template <typename Record>
std::string csv_heading();

//! Appends a line for each record. A value that nothing supplies is left empty.
template <typename Record>
void append_csv(std::string& text, const layout& reports, const report_header& report);

} // namespace gr::gpuradar::io
