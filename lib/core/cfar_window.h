// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <algorithm>
#include <cmath>

namespace gr::gpuradar::design {

enum class cfar_kind { ca, go, so, os };

//! A CFAR's training cells: the outer rectangle less the guard rectangle. Counts are per side.
struct cfar_window {
    cfar_kind kind;
    int train_range;
    int guard_range;
    int train_doppler;
    int guard_doppler;
    double os_rank; //!< OS takes the ⌈os_rank·N⌉th smallest of N

    GPURADAR_HOST_DEVICE int range_reach() const { return train_range + guard_range; }
    GPURADAR_HOST_DEVICE int doppler_reach() const { return train_doppler + guard_doppler; }

    //! The training cells at the test cell's own range.
    GPURADAR_HOST_DEVICE int own_range_cells() const { return 2 * train_doppler; }

    //! The training cells on one side, where the map has \p room cells on that side.
    GPURADAR_HOST_DEVICE int side_cells(int room) const
    {
        const int columns = room < range_reach() ? room : range_reach();
        const int guarded = columns < guard_range ? columns : guard_range;
        return guarded * own_range_cells() + (columns - guarded) * (2 * doppler_reach() + 1);
    }

    //! How many shapes the window takes along a row of \p cells: whole, or clipped by an end.
    GPURADAR_HOST_DEVICE int clippings(int cells) const
    {
        return cells < 2 * range_reach() + 1 ? cells : 2 * range_reach() + 1;
    }

    //! Which of those shapes \p cell has. Shape i is that of cell i in a row of clippings() cells.
    GPURADAR_HOST_DEVICE int clipping(int cell, int cells) const
    {
        const int from_end = cell - (cells - clippings(cells));
        return cell < range_reach() ? cell : from_end > range_reach() ? from_end : range_reach();
    }
};

//! The 1-based rank that OS takes among \p cells training cells.
inline int os_rank(const cfar_window& window, int cells)
{
    // 0.55 × 100 is a little over 55 in floating point.
    return std::max(1, std::min(cells, static_cast<int>(std::ceil(window.os_rank * cells - 1e-9))));
}

} // namespace gr::gpuradar::design
