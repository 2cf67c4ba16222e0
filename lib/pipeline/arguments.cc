// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipeline/arguments.h"

#include "core/checks.h"
#include "core/records.h"
#include "core/survey.h"

#include <algorithm>

namespace gr::gpuradar {

const layout& check_input(const layout& input, std::initializer_list<stream_kind> kinds,
                          std::initializer_list<sample_type> types, std::string_view wanted)
{
    input.validate();
    const auto has = [](auto list, auto value) {
        return list.size() == 0 || std::find(list.begin(), list.end(), value) != list.end();
    };
    require(has(kinds, input.kind) && has(types, input.type), "input is {}, but must be {}",
            input.describe(), wanted);
    return input;
}

const layout& check_complex_pulses(const layout& input)
{
    return check_input(input, {stream_kind::pulses, stream_kind::profiles},
                       {sample_type::complex64},
                       "pulses or range profiles of complex64 (real samples need a DDC first)");
}

const layout& check_map(const layout& input)
{
    return check_input(input, {stream_kind::map}, {sample_type::float32, sample_type::complex64},
                       "maps, from an MTD block or from layout.as_map()");
}

const layout& check_reports(const layout& input, stream_kind kind)
{
    return check_input(input, {kind}, {}, record_kind_of(kind).source);
}

const layout& check_one_prf(const layout& input)
{
    require(input.has_one_prf(),
            "input has CPIs of {} PRFs, but must have one's alone: give each layout.entry() blocks "
            "of its own, and merge their reports with a cpi_merger",
            input.entries());
    return input;
}

complex_taps check_matrix(std::string_view name, const std::vector<complex_taps>& rows, int columns,
                          int most_rows)
{
    check_range(fmt::format("the number of rows of {}", name), rows.size(), 1, most_rows);
    complex_taps flat;
    for (const complex_taps& row : rows) {
        require(row.size() == static_cast<size_t>(columns),
                "a row of {} has {} values, but must have {}", name, row.size(), columns);
        flat.insert(flat.end(), row.begin(), row.end());
    }
    return check_taps(name, flat);
}

const report_header& read_report(const std::byte* item, const layout& reports)
{
    const auto& header = *reinterpret_cast<const report_header*>(item);
    if (header.magic != record_kind_of(reports.kind).magic || header.version != report_version ||
        header.stored > static_cast<uint64_t>(reports.capacity) ||
        design::survey_count(header) > design::survey_room(header, reports.item_size()))
        throw std::runtime_error("an input item isn't a report of " + reports.describe());
    return header;
}

size_t used_bytes(const report_header& header)
{
    const auto* kind = std::find_if(record_kinds.begin(), record_kinds.end() - 1,
                                    [&](const auto& each) { return each.magic == header.magic; });
    return sizeof header + header.stored * kind->size +
           design::survey_count(header) * sizeof(design::survey);
}

} // namespace gr::gpuradar
