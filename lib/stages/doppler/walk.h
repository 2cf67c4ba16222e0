// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"
#include "stages/doppler/spec.h"

#include <optional>

// Undoing range walk. For each band of the map's rows, every pulse is moved along range to where
// the band's targets are at the middle pulse, and the plain MTD of those pulses gives the rows. The
// canceller comes first, as clutter that has been moved no longer cancels.
namespace gr::gpuradar::engine {

//! Cell c of a moved pulse is Σ weights[k] · its cell c + first + k, with zeros beyond the row.
struct pulse_shift {
    static constexpr int taps = 16;

    int first;
    float weights[taps];
};

//! A run of the map's rows that share their shifts.
struct walk_band {
    int first_row;
    int rows;
    int first_fft_row; //!< the row of the plain map that the first one is

    GPURADAR_HOST_DEVICE int fft_row(int row, int bins) const
    {
        return (first_fft_row + row) % bins;
    }
};

struct walk_plan {
    //! For engines that take \p channels and \p max_cpis at a time.
    walk_plan(const walk_spec& spec, int channels, int max_cpis);

    std::optional<mti_spec> canceller;
    mtd_spec plain; //!< of the moved pulses
    std::vector<walk_band> bands;
    std::vector<pulse_shift> shifts; //!< by band, then by pulse
};

//! \p map with the rows for range rates from \p least_mps to \p most_mps, and at least one fold.
layout unfolded(layout map, double least_mps, double most_mps);

//! How many cells on each side go into a cell of an unfolded \p map.
int walk_reach(const layout& map);

} // namespace gr::gpuradar::engine
