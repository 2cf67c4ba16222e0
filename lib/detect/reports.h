// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

// The layout and the header of a detector's reports.
namespace gr::gpuradar {

//! The cells of \p rows rows that a lane searches in one CPI.
uint64_t searched_cells(const layout& map, int rows);

//! The layout of the reports of a detector that searches \p rows rows of \p map.
layout detections_layout(const layout& map, int rows, int capacity);

//! Fills in what a detector's engine leaves of the header.
void label_report(report_header& header, const layout& reports, uint64_t cpi,
                  uint64_t cells_tested);

} // namespace gr::gpuradar
