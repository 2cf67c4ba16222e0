// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/partial_echoes.h"

namespace gr::gpuradar::plots {

//! As range_envelope, for targets near the cells of partial echoes, where each has its own shape.
class partial_envelope
{
public:
    partial_envelope(const layout& map, int reach);

    //! The most that a target whose strongest is \p cell puts in each cell within the reach, as
    //! an amplitude over that one's. Null if they are all whole. Each is worked out when first
    //! needed.
    const std::vector<float>* around(int cell);

private:
    std::vector<float> levels_of(int cell) const;

    design::partial_echoes d_echoes;
    int d_heard_begin, d_heard_end, d_cells;
    int d_reach;
    int d_lead;                       //!< the taps before the replica
    complex_taps d_replica, d_filter; //!< their spectra
    std::unordered_map<int, std::vector<float>> d_known;
};

} // namespace gr::gpuradar::plots
