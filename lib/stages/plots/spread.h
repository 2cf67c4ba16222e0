// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/range_walk.h"
#include "stages/plots/bank_fit.h"
#include "stages/plots/partial_envelope.h"
#include "stages/plots/range_envelope.h"

#include <optional>

namespace gr::gpuradar::plots {

//! A target, as the cause of sidelobes.
struct source {
    int64_t cell;
    int bin;
    float amplitude;
    size_t map;
    float ringing;
    std::optional<likely_tones> tones;          //!< behind a FIR bank
    const std::vector<float>* levels = nullptr; //!< partial_envelope's
};

//! An upper bound on what a target's main lobe and sidelobes put in each cell of the maps.
class spread
{
public:
    explicit spread(const layout& map);
    spread(const spread&) = delete;
    spread& operator=(const spread&) = delete;

    const range_envelope& range() const { return d_range; }
    const doppler_response& doppler(size_t map) const { return d_doppler[map]; }
    bool is_unfolded() const { return d_bands.has_value(); }
    //! Nothing lies further than this many cells from a target's strongest.
    int reach() const { return d_range.reach() + d_smear_reach; }
    //! For each map, the drop one Doppler bin from a centred target: offset()'s \c lobe_drop.
    std::array<float, 2> lobe_drops() const;

    //! The signed Doppler bin of a peak over so much \p noise; NaN if it can't be told.
    double doppler_bin(const peak& top, float noise);

    source source_of(const peak& top);

    //! The most amplitude that the target \p from puts in a detection's cell.
    float leakage(const source& from, const detection& cell) const;

    //! Adds to \p powers what CFAR's map has in \p bin, at every \p step th cell from \p first.
    void add_powers(const source& from, int bin, int64_t first, int step, float* powers,
                    int count) const;

private:
    //! The amplitude of \p from in a range cell, over its peak's.
    float along(const source& from, int64_t cell) const;
    //! \p sign is −1 for the target's mirror image.
    float across(const source& from, int sign, size_t map, int bin) const;
    //! The part of leakage() that waveforms which take turns by pulse add.
    float ghosts(const source& from, const detection& cell) const;
    //! One part of leakage(), in a row where the target still crosses so many \p cells.
    float smeared(const source& from, int sign, const detection& cell, double cells) const;

    range_envelope d_range;
    std::optional<partial_envelope> d_partial;
    std::array<doppler_response, 2> d_doppler;
    std::array<std::optional<bank_fit>, 2> d_fits;
    std::optional<design::walk_bands> d_bands; //!< where range walk is undone
    int d_smear_reach = 0;
    float d_crest = 1.0F;         //!< the Doppler window's highest weight over its mean
    double d_bins_for_cell = 1.0; //!< the width in Doppler of a cell's smear
};

} // namespace gr::gpuradar::plots
