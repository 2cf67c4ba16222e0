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
    int bins;       //!< 1 for MVDR
    int bin_step;   //!< rows between the bins
    int rows;       //!< of a CPI
    int problems;   //!< in a CPI
    int pulses;     //!< that give a snapshot in each cell; 1 for STAP
    int cells;      //!< that are trained on
    int cell_step;  //!< between them
    int echo_cells; //!< of those, that a target's range sidelobes reach on each side
    bool cancels;   //!< a snapshot is cancelled() of three rows from its own
    double outlier; //!< a cell is left out if its whitened power is so many times the median's

    GPURADAR_HOST_DEVICE int size() const { return elements * bins; }

    GPURADAR_HOST_DEVICE int row(int problem, int pulse, int bin) const
    {
        if (problems == 1 && bins == 1)
            return pulse * (cancels ? rows - 2 : rows) / pulses;
        return (problem + (bin - bins / 2) * bin_step + rows) % rows;
    }

    //! Whether a cell is most of what there is in its direction. Its sidelobes are then too many to
    //! stand out, and would null it, so its neighbours are left out too.
    GPURADAR_HOST_DEVICE bool dominates(double power, double median, int kept) const
    {
        return power - median > 0.25 * kept * pulses;
    }

    //! Leaving out neighbours may not keep fewer cells than this.
    GPURADAR_HOST_DEVICE int fewest_cells() const
    {
        const int enough = (2 * size() + pulses - 1) / pulses;
        return enough > cells / 3 ? enough : cells / 3;
    }
};

//! Takes out still clutter, which would pass for noise and hide a jammer from MVDR. Noise and
//! jamming keep their covariance.
GPURADAR_HOST_DEVICE inline float cancelled(float first, float second, float third)
{
    return ((first - second) - (second - third)) * 0.40824829F;
}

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

//! Which pivot is the noise, where dead and broken ones are 0. A pivot is an entry's power once the
//! entries before it are taken out. Interference raises the first of those, so it is the live ones'
//! lower quartile.
GPURADAR_HOST_DEVICE inline int noise_rank(int size, int live) { return size - live + live / 4; }

//! An element is broken if its power is under this share of the elements' median pivot. It would
//! pass for the noise, and draw all the weight.
inline constexpr double broken_share = 0.1;

GPURADAR_HOST_DEVICE inline int median_rank(int size, int live) { return size - live + live / 2; }

GPURADAR_HOST_DEVICE inline double loading_for(double loading, bool is_broken)
{
    return is_broken ? 1e3 * (1 + loading) : loading;
}

} // namespace gr::gpuradar::engine
