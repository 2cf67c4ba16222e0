// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/plots/spread.h"

namespace gr::gpuradar::plots {

//! Groups touching detections. Each cell climbs to its peak; then peaks are joined over the passes
//! between them, the highest pass first.
class cluster_finder
{
public:
    //! \p targets must outlive this.
    cluster_finder(const layout& map, double resolve_db, const spread& targets);

    //! \p cells are one channel's, in report order. Replaces \p peaks.
    void find(const detection* cells, uint32_t count, std::vector<peak>& peaks);

private:
    struct node {
        int64_t place; // ascends in report order
        float power;
        uint32_t parent;
        uint32_t cells;
    };
    struct pass {
        uint32_t first, second;
        float height;
    };

    void link_rows(uint32_t begin, int64_t rows_back);
    void link(uint32_t first, uint32_t second);
    void join_within_maps();
    void join_across_maps();
    int bins_apart(uint32_t first, uint32_t second) const;
    bool is_summit(uint32_t index) const;
    bool higher(uint32_t first, uint32_t second) const;
    float level(uint32_t index) const;
    uint32_t root(uint32_t index);

    int d_bins;
    bool d_wraps;
    int d_first_bin;
    int d_lobe_bins; // a Doppler resolution cell
    float d_resolve;
    std::array<float, 2> d_lobe_drops;
    bool d_two_maps;
    const spread& d_targets;

    const detection* d_cells = nullptr;
    std::vector<node> d_nodes;
    std::vector<pass> d_within, d_across;
};

} // namespace gr::gpuradar::plots
