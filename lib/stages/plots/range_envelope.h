// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <cstdlib>

namespace gr::gpuradar::plots {

//! The most that a point target puts in each range cell, as an amplitude over its strongest cell's,
//! and how far its Doppler moves it.
class range_envelope
{
public:
    explicit range_envelope(const layout& map);

    //! Nothing lies further than this many cells from the strongest.
    int reach() const { return d_reach; }
    //! The most amplitude in a target's image, at minus its range and Doppler: 1 in real beats.
    float image() const { return d_image; }
    //! The cells by which a hertz of Doppler makes a target seem farther.
    double coupling() const { return d_coupling; }

    //! The share, up to 1, of the worst ringing that the target at \p peak may have. An echo rings
    //! beyond its pulse only as far as it straddles two cells. For dechirped sweeps it is instead
    //! the samples by which the echo is late.
    float ringing(const detection& peak) const;

    //! Whether a pulse's echo puts nothing in any of the cells from \p first to \p last after it.
    bool is_beyond(int64_t first, int64_t last) const
    {
        return d_period == 0 && (first > d_half || last < -d_half);
    }

    float at(int64_t cells_after, float ringing) const
    {
        if (d_period > 0)
            return d_levels[d_half + around(cells_after)] +
                   (d_edges.empty() ? 0.0F : edge_ringing(cells_after, ringing));
        const int64_t distance = std::abs(cells_after);
        if (distance > d_half)
            return 0.0F;
        const float level = d_levels[d_half + cells_after];
        return distance > d_echo ? ringing * level : level;
    }

    //! Where at() is a plain look-up, as behind most range FFTs, its values for any sum or
    //! difference of two cells from \p least to \p most. Otherwise null.
    const float* beat_levels(int64_t least, int64_t most) const
    {
        return d_unrolled.empty() || least < 0 || most >= d_period ? nullptr
                                                                   : &d_unrolled[d_period];
    }

    //! How many waveforms the pulses take in turn.
    int turns() const { return d_turns; }
    //! Where their responses differ, a target also shows at each multiple of PRF / turns() from
    //! its Doppler. This is at() for those ghosts.
    float ghost(int64_t cells_after) const
    {
        return std::abs(cells_after) > d_half ? 0.0F : d_ghosts[d_half + cells_after];
    }

private:
    void of_beats(const layout& map);
    void of_late_echoes(const layout& map);
    float edge_ringing(int64_t cells_after, float lateness) const;
    //! The shorter way round a range FFT.
    int64_t around(int64_t cells) const
    {
        const int64_t apart = std::abs(cells) % d_period;
        return std::min(apart, d_period - apart);
    }
    void of_pulses(const layout& map);
    void of_turns(const layout& map);
    void fill_nulls(std::vector<float>& levels) const;

    int d_half = 0;
    int d_echo = 0;   // the cells on each side that aren't ringing
    int d_period = 0; // of a range FFT
    int d_reach = 0;
    float d_image = 0.0F;
    // Dechirped sweeps. By an echo's lateness: the window's share before it, and its edge's ringing
    // a cell away.
    std::vector<std::pair<float, float>> d_edges;
    double d_samples_for_cell = 0.0;
    int64_t d_wrap_cells = 0;
    double d_coupling = 0.0;
    float d_centred_neighbour = 0.0F; // the level beside a target that straddles nothing
    float d_least_ringing = 1.0F;
    int d_turns = 1;
    std::vector<float> d_levels, d_ghosts, d_unrolled;
};

} // namespace gr::gpuradar::plots
