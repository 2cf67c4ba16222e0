// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "plots/doppler_response.h"
#include "plots/peak.h"
#include "plots/range_envelope.h"

#include <array>

namespace gr::gpuradar::plots {

//! Drops the peaks that stronger ones' sidelobes explain.
class sidelobe_filter
{
public:
    //! \p doppler, a response for each map, must outlive this.
    sidelobe_filter(const layout& map, const std::array<doppler_response, 2>& doppler);

    //! \p peaks are one channel's. Their order changes.
    void apply(std::vector<peak>& peaks);

private:
    struct source {
        int64_t cell;
        int bin;
        float amplitude;
        size_t map;
    };

    void sweep(std::vector<peak>& peaks, bool across_maps);
    bool explained(peak& candidate, bool across_maps) const;
    float leakage(const source& from, const detection& cell) const;
    int zone_of(int cell) const;

    range_envelope d_range;
    const std::array<doppler_response, 2>& d_doppler;
    int d_zone_cells;
    // The strongest plots in each stretch of range. Sidelobes reach the next stretch at most.
    std::vector<std::vector<source>> d_zones;
};

} // namespace gr::gpuradar::plots
