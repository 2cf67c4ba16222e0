// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <initializer_list>
#include <string_view>

// Checks and defaults that several blocks share.
namespace gr::gpuradar {

//! Refuses an \p input that isn't of one of the \p kinds and \p types. \p wanted says what would
//! do.
const layout& check_input(const layout& input, std::initializer_list<stream_kind> kinds,
                          std::initializer_list<sample_type> types, std::string_view wanted);
const layout& check_complex_pulses(const layout& input);
const layout& check_map(const layout& input);
const layout& check_reports(const layout& input, stream_kind kind);
//! Refuses a stream whose CPIs take several PRFs in turn.
const layout& check_one_prf(const layout& input);

//! Checks that \p rows is a matrix of \p columns, and lays it out row after row.
complex_taps check_matrix(std::string_view name, const std::vector<complex_taps>& rows, int columns,
                          int most_rows);

//! The header of an input's report, refused if it isn't one of \p reports.
const report_header& read_report(const std::byte* item, const layout& reports);

//! The bytes of a report that mean anything.
size_t used_bytes(const report_header& header);

} // namespace gr::gpuradar
