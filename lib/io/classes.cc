// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/classes.h"

#include "core/evidence.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace gr::gpuradar::io {

namespace {

bool is_month(std::string_view letters)
{
    constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec";
    return letters.size() == 3 && boost::icontains(months, letters);
}

} // namespace

std::vector<record_class> classes_of(const layout& reports, const report_header& report)
{
    const appendix evidence = appendix_of(report, reports, appendix_kind::evidence);
    std::vector<std::string_view> names;
    for (std::string_view rest = evidence.names; names.size() < evidence.width;) {
        const size_t end = rest.find('\n');
        if (end == std::string_view::npos)
            throw std::runtime_error("a report has more classes than names");
        names.push_back(rest.substr(0, end));
        rest.remove_prefix(end + 1);
    }
    std::vector<record_class> found;
    for (size_t record = 0; record < report.stored && !names.empty(); ++record) {
        const verdict best = verdict_of(evidence.row(record), evidence.width);
        found.push_back({names[best.index], best.score});
    }
    return found;
}

std::string csv_text(std::string_view text)
{
    const auto first = static_cast<unsigned char>(text.empty() ? 'a' : text.front());
    // Full-width signs, which begin with 0xef, start a formula in some languages.
    const bool is_word = (first >= 0x80 && first != 0xef) || (first >= 'a' && first <= 'z') ||
                         (first >= 'A' && first <= 'Z');
    const bool is_truth = boost::iequals(text, "true") || boost::iequals(text, "false");
    const bool may_be_date =
        is_month(text.substr(0, 3)) && text.find_first_of("0123456789") != std::string::npos;
    std::string field = (is_word && !is_truth && !may_be_date ? "" : "'") + std::string(text);
    if (field.find_first_of(",;\"") == std::string::npos)
        return field;
    return '"' + boost::replace_all_copy(field, "\"", "\"\"") + '"';
}

std::string json_text(std::string_view text)
{
    std::string quoted = "\"";
    for (const char each : text)
        quoted.append(each == '"' || each == '\\' ? "\\" : "").push_back(each);
    return quoted + '"';
}

} // namespace gr::gpuradar::io
