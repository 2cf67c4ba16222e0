// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <cmath>

// How weights are trained, which both back ends follow.
//
// A *problem* is one CPI, or with STAP one Doppler row of it. Its snapshots' covariance is formed
// and factored in float64. The range cells whose whitened power stands out are left out, and the
// covariance is formed again. The noise is read from the factor's pivots, and sets the loading.
namespace gr::gpuradar::engine {

//! Where a problem's snapshots lie. Entry i of one is element i mod elements, of bin i div
//! elements.
struct snapshots {
    int elements;
    int bins;      //!< 1 for MVDR
    int bin_step;  //!< rows between the bins
    int rows;      //!< of a CPI
    int problems;  //!< in a CPI
    int pulses;    //!< that give a snapshot in each cell; 1 for STAP
    int cells;     //!< that are trained on
    int cell_step; //!< between them

    GPURADAR_HOST_DEVICE int size() const { return elements * bins; }

    GPURADAR_HOST_DEVICE int row(int problem, int pulse, int bin) const
    {
        if (problems == 1 && bins == 1)
            return pulse * rows / pulses;
        return (problem + (bin - bins / 2) * bin_step + rows) % rows;
    }

    //! A cell is left out if its whitened power is so many times the median cell's.
    GPURADAR_HOST_DEVICE double outlier() const
    {
        return fmax(1.3, 1 + 5 / sqrt(static_cast<double>(size()) * pulses));
    }
};

inline constexpr int censoring_rounds = 2, most_training_cells = 4096;

//! The share of the largest power that is added to every pivot, so that a dead or a repeated
//! channel can be factored. A pivot counts for the noise only if it is well over that.
inline constexpr double least_pivot = 1e-13, live_pivot = 1e-11;

//! How many of \p count values come before value \p i, once they are sorted.
template <typename Value>
GPURADAR_HOST_DEVICE int rank_of(int i, int count, Value value)
{
    int before = 0;
    for (int other = 0; other < count; ++other)
        before += value(other) < value(i) || (value(other) == value(i) && other < i) ? 1 : 0;
    return before;
}

//! Which pivot is the noise, where dead ones are 0. A pivot is an entry's power once the entries
//! before it are taken out. Interference raises the first of those, and a broken channel lowers
//! one, so it is the live ones' lower quartile.
GPURADAR_HOST_DEVICE inline int noise_rank(int size, int live) { return size - live + live / 4; }

//! An element's loading, given its power over the noise. One that is far quieter than the noise is
//! broken, and would otherwise draw all the weight.
GPURADAR_HOST_DEVICE inline double loading_for(double loading, double power)
{
    return power < 0.1 ? 1e3 * (1 + loading) : loading;
}

} // namespace gr::gpuradar::engine
