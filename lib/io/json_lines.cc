// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/json_lines.h"

#include "io/classes.h"
#include "io/columns.h"

#include <fmt/chrono.h>

#include <cmath>

namespace gr::gpuradar::io {

namespace {

std::string quoted_utc(double start_time, double time_s)
{
    const long double time = std::round((static_cast<long double>(start_time) + time_s) * 1e6L);
    const long double seconds = std::floor(time / 1e6L);
    return fmt::format("\"{:%Y-%m-%dT%H:%M:%S}.{:06}Z\"",
                       fmt::gmtime(static_cast<std::time_t>(seconds)),
                       static_cast<int>(time - seconds * 1e6L));
}

double time_of(const layout& reports, const report_header& report, const plot& /*found*/)
{
    return mid_time_s(reports, report);
}

template <typename Record>
double time_of(const layout& /*reports*/, const report_header& /*report*/, const Record& found)
{
    return found.time_s;
}

template <typename Record>
packets lines_of(const layout& reports, const report_header& report,
                 std::optional<double> start_time)
{
    packets lines;
    const std::vector<record_class> classes = classes_of(reports, report);
    for (uint64_t record = 0; record < report.stored; ++record) {
        const Record& found = records_of<Record>(&report)[record];
        const std::string utc =
            start_time ? quoted_utc(*start_time, time_of(reports, report, found)) : "null";
        const auto values = table<Record>::row(reports, report, found);
        std::string line = "{";
        for (size_t i = 0; i < values.size(); ++i) {
            const auto [name, decimals] = table<Record>::columns[i];
            line += std::isfinite(values[i])
                        ? fmt::format("\"{}\":{:.{}f},", name, values[i], decimals)
                        : fmt::format("\"{}\":null,", name);
        }
        if (!classes.empty())
            line += fmt::format(R"("class":{},"class_score":{:.4f},)",
                                json_text(classes[record].name), classes[record].score);
        pack(lines, line.append("\"utc\":").append(utc).append("}\n"));
    }
    return lines;
}

} // namespace

packets json_lines(const layout& reports, const report_header& report,
                   std::optional<double> start_time)
{
    if (reports.kind == stream_kind::targets)
        return lines_of<target_record>(reports, report, start_time);
    if (reports.kind == stream_kind::tracks)
        return lines_of<track_record>(reports, report, start_time);
    return lines_of<plot>(reports, report, start_time);
}

} // namespace gr::gpuradar::io
