// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/report.h>

#include <cstdlib>

// The Doppler rows that a minimum speed keeps out of a search.
namespace gr::gpuradar {

//! Whether \p bin is under \p slowest bins from zero Doppler, or from a fold of it.
inline bool is_too_slow(int bin, int bins, int slowest)
{
    const int folded = std::abs(bin) % bins;
    return folded < slowest || bins - folded < slowest;
}

//! A report of detections has its slowest searched bin in the header's second reserved word.
inline void note_slowest_bin(report_header& detections, int bin) { detections.reserved[1] = bin; }

inline int slowest_bin(const report_header& detections)
{
    return static_cast<int>(detections.reserved[1]);
}

} // namespace gr::gpuradar
