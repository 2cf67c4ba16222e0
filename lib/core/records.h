// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <array>

namespace gr::gpuradar {

//! What tells one kind of report from the others.
struct record_kind {
    uint32_t magic;
    size_t size;        //!< of a record
    const char* name;   //!< of a record
    const char* source; //!< for a message: what it is, and which block gives it
};

//! In the order of stream_kind.
inline constexpr std::array<record_kind, 4> record_kinds{
    {{detections_magic, sizeof(detection), "detection", "detections, from a detector"},
     {plots_magic, sizeof(plot), "plot", "plots, from a plot extractor"},
     {targets_magic, sizeof(target_record), "target", "targets, from a target former"},
     {tracks_magic, sizeof(track_record), "track", "tracks, from a tracker"}}};

inline const record_kind& record_kind_of(stream_kind reports)
{
    return record_kinds.at(static_cast<size_t>(reports) -
                           static_cast<size_t>(stream_kind::detections));
}

} // namespace gr::gpuradar
