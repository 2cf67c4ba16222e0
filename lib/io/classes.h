// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/appendix.h"

#include <string>

// The two columns that a report has behind a plot_classifier: class and class_score.
namespace gr::gpuradar::io {

struct record_class {
    std::string_view name; //!< in the report
    double score;
};

//! Each record's likeliest class; none if the report has no evidence.
std::vector<record_class> classes_of(const layout& reports, const report_header& report);

//! \p text as a CSV field that a spreadsheet takes for neither a formula nor a number.
std::string csv_text(std::string_view text);

//! \p text, which has no control character, as a JSON string.
std::string json_text(std::string_view text);

} // namespace gr::gpuradar::io
