// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/packets.h"

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <optional>

namespace gr::gpuradar::io {

//! A line for each of a report's plots. \p start_time is time 0, in seconds since 1970 UTC.
packets json_lines(const layout& reports, const report_header& report,
                   std::optional<double> start_time);

} // namespace gr::gpuradar::io
