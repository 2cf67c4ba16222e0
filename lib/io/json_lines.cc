// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/json_lines.h"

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

} // namespace

packets json_lines(const layout& plots, const report_header& report,
                   std::optional<double> start_time)
{
    packets lines;
    const std::string utc =
        start_time ? quoted_utc(*start_time, mid_time_s(plots, report)) : "null";
    for (uint64_t record = 0; record < report.stored; ++record) {
        const auto values = table<plot>::row(plots, report, records_of<plot>(&report)[record]);
        std::string line = "{";
        for (size_t i = 0; i < values.size(); ++i) {
            const auto [name, decimals] = table<plot>::columns[i];
            line += std::isfinite(values[i])
                        ? fmt::format("\"{}\":{:.{}f},", name, values[i], decimals)
                        : fmt::format("\"{}\":null,", name);
        }
        pack(lines, line.append("\"utc\":").append(utc).append("}\n"));
    }
    return lines;
}

} // namespace gr::gpuradar::io
