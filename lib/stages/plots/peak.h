// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/survey.h"

#include <cstddef>

namespace gr::gpuradar::plots {

//! The strongest of a group of detections.
struct peak {
    const detection* cell;
    uint32_t cells;
    float power;   //!< the cell's, but never NaN, so that peaks can be sorted
    float level;   //!< power over the bin's noise gain, which compares across maps
    float leakage; //!< the amplitude that stronger targets may have put here
    const design::survey* survey = nullptr; //!< if the detector made one
    float rank = 0.0F; //!< only peaks of a higher rank may explain it as their sidelobe
};

//! 0 for CFAR's map, 1 for the clutter map's.
inline size_t map_of(const detection& cell)
{
    return cell.detector == detector_kind::clutter_map ? 1 : 0;
}

} // namespace gr::gpuradar::plots
