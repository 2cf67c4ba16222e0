// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/report.h>

#include <algorithm>
#include <cmath>

// A main lobe is close to a Gaussian, so its log power is close to a parabola.
namespace gr::gpuradar::plots {

//! How far, in nepers, \p neighbour is under \p power. Below 20 dB down it is near a null, and its
//! depth says more about the noise than about the target.
inline float drop(float power, float neighbour)
{
    return -std::log(std::max(0.01F, neighbour / power));
}

/*!
 * The target's distance in cells from the cell of \p power, towards \p after. A neighbour that is
 * off the map is negative; \p lobe_drop, the drop one cell from a centred target, then stands in
 * for it, unless that is 0.
 */
inline float offset(float before, float power, float after, float lobe_drop)
{
    float cells = 0.0F;
    if (before >= 0 && after >= 0) {
        const float rise = drop(power, before);
        const float fall = drop(power, after);
        // A detector can miss the top cell, so the offset may be over a half.
        cells = (rise - fall) / std::max(2 * (rise + fall), 1e-6F);
    } else if (lobe_drop > 0 && (before >= 0 || after >= 0)) {
        const float towards = 0.5F - drop(power, std::max(before, after)) / (2 * lobe_drop);
        cells = after >= 0 ? towards : -towards;
    }
    return std::isnan(cells) ? 0.0F : std::clamp(cells, -1.0F, 1.0F);
}

inline float range_offset(const detection& cell)
{
    return offset(cell.neighbours[0], cell.power, cell.neighbours[1], 0.0F);
}

inline float doppler_offset(const detection& cell, float lobe_drop)
{
    return offset(cell.neighbours[2], cell.power, cell.neighbours[3], lobe_drop);
}

} // namespace gr::gpuradar::plots
