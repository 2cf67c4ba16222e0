// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <cstdlib>

namespace gr::gpuradar::plots {

//! The most that a point target puts in each range cell, as an amplitude over its strongest cell's.
class range_envelope
{
public:
    explicit range_envelope(const layout& map);

    //! Nothing lies further than this many cells from the strongest.
    int reach() const { return d_reach; }
    //! Whether a target has an image at minus its range and Doppler, as in real FMCW beats.
    bool mirrored() const { return d_mirrored; }

    float at(int64_t cells_after) const
    {
        if (d_period > 0) {
            const int64_t apart = std::abs(cells_after) % d_period;
            cells_after = std::min(apart, d_period - apart);
        }
        return std::abs(cells_after) <= d_half ? d_levels[d_half + cells_after] : 0.0F;
    }

private:
    void include(const complex_taps& spectrum);
    void fill_nulls();
    void fade_ringing();

    int d_half = 0;
    int d_period = 0; // of a range FFT
    int d_reach = 0;
    bool d_mirrored = false;
    std::vector<float> d_levels;
};

} // namespace gr::gpuradar::plots
