// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/records.h"
#include "core/survey.h"

#include <cstring>
#include <stdexcept>
#include <string_view>

/*
 * An appendix gives each record of a report a row of floats: a plot's chip, or the evidence for
 * each class. It follows the stored records of plots, targets or tracks, so the records are the
 * same with and without one. The header counts its length as it counts a detector's surveys, and
 * so whatever copies a report copies its appendix. python/gpuradar/reports.py reads it too.
 */
namespace gr::gpuradar {

enum class appendix_kind : uint32_t { chips = 0x50484347, evidence = 0x534c4347 }; // GCHP, GCLS

//! The names follow, padded to four bytes, and then the rows.
struct appendix_header {
    appendix_kind kind;
    uint32_t width;      //!< floats in a row
    uint32_t chip_rows;  //!< 0 for evidence
    uint32_t name_bytes; //!< of the classes' names, each of which ends in a newline
};

//! A report's appendix, or with a width of 0 its lack of one.
struct appendix {
    appendix_kind kind = appendix_kind::evidence;
    size_t width = 0;
    int chip_rows = 0;
    std::string_view names;
    const float* values = nullptr;

    const float* row(size_t record) const { return values + record * width; }
    size_t head_bytes() const { return sizeof(appendix_header) + (names.size() + 3) / 4 * 4; }
    size_t bytes(size_t records) const { return head_bytes() + records * width * sizeof(float); }

    //! The most records that a report of \p reports holds together with such an appendix.
    size_t room(const layout& reports) const
    {
        const size_t fixed = sizeof(report_header) + head_bytes() + sizeof(design::survey);
        return (std::max(reports.item_size(), fixed) - fixed) /
               (record_kind_of(reports.kind).size + width * sizeof(float));
    }
};

inline size_t appendix_offset(const report_header& report, const layout& reports)
{
    return sizeof report + report.stored * record_kind_of(reports.kind).size;
}

//! The appendix of a report that read_report() has passed, if it has one of that \p kind.
inline appendix appendix_of(const report_header& report, const layout& reports, appendix_kind kind)
{
    const size_t offset = appendix_offset(report, reports);
    if (reports.kind == stream_kind::detections || design::survey_count(report) == 0 ||
        offset + sizeof(appendix_header) > reports.item_size())
        return {};
    const char* start = reinterpret_cast<const char*>(&report) + offset;
    const auto& header = *reinterpret_cast<const appendix_header*>(start);
    if (header.kind != kind)
        return {};
    appendix found{kind, header.width, static_cast<int>(header.chip_rows),
                   std::string_view(start + sizeof header, header.name_bytes)};
    if (offset + found.bytes(report.stored) > reports.item_size())
        throw std::runtime_error("an input item isn't a report of " + reports.describe());
    found.values = reinterpret_cast<const float*>(start + found.head_bytes());
    return found;
}

//! Begins an appendix that is \p like another, and returns where its rows go. Call it once the
//! records are stored, of which there must be no more than its room().
inline float* add_appendix(report_header& report, const layout& reports, const appendix& like)
{
    char* start = reinterpret_cast<char*>(&report) + appendix_offset(report, reports);
    const appendix_header header{like.kind, static_cast<uint32_t>(like.width),
                                 static_cast<uint32_t>(like.chip_rows),
                                 static_cast<uint32_t>(like.names.size())};
    std::memset(start, 0, like.head_bytes());
    std::memcpy(start, &header, sizeof header);
    like.names.copy(start + sizeof header, like.names.size());
    report.reserved[0] = (like.bytes(report.stored) - 1) / sizeof(design::survey) + 1;
    return reinterpret_cast<float*>(start + like.head_bytes());
}

} // namespace gr::gpuradar
