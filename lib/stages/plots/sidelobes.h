// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/plots/spread.h"

namespace gr::gpuradar::plots {

//! Drops the peaks that stronger ones' sidelobes explain.
class sidelobe_filter
{
public:
    //! \p targets must outlive this. \p only_folds keeps sidelobes, and drops only what a target
    //! puts in the other folds of a map whose range walk is undone.
    sidelobe_filter(const layout& map, spread& targets, bool only_folds = false);

    //! \p peaks are one channel's. Their order changes.
    void apply(std::vector<peak>& peaks);

private:
    void sweep(std::vector<peak>& peaks, bool across_maps);
    bool explained(peak& candidate, bool across_maps) const;
    int zone_of(int cell) const;

    spread& d_targets;
    int d_bins;
    bool d_only_folds;
    int d_zone_cells;
    // The strongest plots in each stretch of range. Sidelobes reach the next stretch at most.
    std::vector<std::vector<source>> d_zones;
};

} // namespace gr::gpuradar::plots
