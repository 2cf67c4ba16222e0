// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/clusters.h"

#include "core/checks.h"
#include "stages/plots/interpolation.h"

#include <tuple>

namespace gr::gpuradar::plots {

namespace {

constexpr int64_t row_pitch = int64_t{4} * limits::cells;

template <typename Pass>
void sort_highest_first(std::vector<Pass>& passes)
{
    std::sort(passes.begin(), passes.end(), [](const Pass& one, const Pass& other) {
        return std::tie(other.height, one.first, one.second) <
               std::tie(one.height, other.first, other.second);
    });
}

} // namespace

cluster_finder::cluster_finder(const layout& map, double resolve_db, const spread& targets)
    : d_bins(map.doppler.bins), d_wraps(map.rows == d_bins && d_bins > 2),
      d_first_bin(map.doppler.first_bin),
      d_lobe_bins((d_bins + map.pulses_per_cpi - 1) / map.pulses_per_cpi),
      d_resolve(static_cast<float>(
          std::pow(10.0, check_range("resolve_db", resolve_db, 0, INFINITY) / 10))),
      d_lobe_drops(targets.lobe_drops()), d_two_maps(map.clutter_map_doppler.bins > 0),
      d_targets(targets)
{
}

void cluster_finder::find(const detection* cells, uint32_t count, std::vector<peak>& peaks)
{
    d_cells = cells;
    d_nodes.resize(count);
    d_within.clear();
    d_across.clear();
    for (uint32_t index = 0; index < count; ++index) {
        const detection& cell = cells[index];
        d_nodes[index] = {cell.doppler_bin * row_pitch + cell.range_cell,
                          std::max(0.0F, cell.power), index, 0};
        if (index > 0 && std::abs(d_nodes[index].place - d_nodes[index - 1].place) <= 1)
            link(index - 1, index);
    }
    link_rows(0, 1);
    if (d_wraps && cells[0].doppler_bin == d_first_bin) {
        uint32_t last_row = count;
        while (last_row > 0 && cells[last_row - 1].doppler_bin == d_first_bin + d_bins - 1)
            --last_row;
        link_rows(last_row, d_bins - 1);
    }
    join_within_maps();
    join_across_maps();

    for (uint32_t index = 0; index < count; ++index)
        ++d_nodes[root(index)].cells;
    peaks.clear();
    for (uint32_t index = 0; index < count; ++index)
        if (const node& top = d_nodes[index]; top.cells > 0)
            peaks.push_back({cells + index, top.cells, top.power, level(index), 0.0F});
}

// Links each cell from `begin` on to the three around its range in an earlier row.
void cluster_finder::link_rows(uint32_t begin, int64_t rows_back)
{
    uint32_t earlier = 0;
    for (uint32_t index = begin; index < d_nodes.size(); ++index) {
        const int64_t facing = d_nodes[index].place - rows_back * row_pitch;
        while (d_nodes[earlier].place < facing - 1)
            ++earlier;
        const uint32_t end = std::min(earlier + 3, index);
        for (uint32_t other = earlier; other < end && d_nodes[other].place <= facing + 1; ++other)
            link(other, index);
    }
}

inline void cluster_finder::link(uint32_t first, uint32_t second)
{
    if (map_of(d_cells[first]) != map_of(d_cells[second])) {
        d_across.push_back({first, second, std::min(level(first), level(second))});
        return;
    }
    if (higher(first, second))
        std::swap(first, second);
    node& lower = d_nodes[first];
    if (higher(second, lower.parent))
        lower.parent = second;
    d_within.push_back({first, second, lower.power});
}

void cluster_finder::join_within_maps()
{
    const auto inside = [this](const pass& way) { return root(way.first) == root(way.second); };
    d_within.erase(std::remove_if(d_within.begin(), d_within.end(), inside), d_within.end());
    sort_highest_first(d_within);
    for (const pass& way : d_within) {
        uint32_t weaker = root(way.first);
        uint32_t stronger = root(way.second);
        if (higher(weaker, stronger))
            std::swap(weaker, stronger);
        const float top = d_nodes[weaker].power;
        if (top <= way.height || top < way.height * d_resolve)
            d_nodes[weaker].parent = stronger;
    }
}

void cluster_finder::join_across_maps()
{
    sort_highest_first(d_across);
    for (const pass& way : d_across) {
        uint32_t weaker = root(way.first);
        uint32_t stronger = root(way.second);
        if (weaker == stronger)
            continue;
        if (level(weaker) > level(stronger))
            std::swap(weaker, stronger);
        const int bins = bins_apart(weaker, stronger);
        const bool one_range =
            std::abs(d_cells[weaker].range_cell - d_cells[stronger].range_cell) <= 1;
        // A peak that isn't a summit is the slope of a target whose top the other map has. Two
        // summits are one target only at one Doppler: across maps, a dip in Doppler doesn't show.
        if (is_summit(weaker) && !is_summit(stronger) && one_range && bins <= d_lobe_bins)
            d_nodes[stronger].parent = weaker;
        else if (!is_summit(weaker) ||
                 (bins <= d_lobe_bins && (one_range || level(weaker) < way.height * d_resolve)))
            d_nodes[weaker].parent = stronger;
    }
}

int cluster_finder::bins_apart(uint32_t first, uint32_t second) const
{
    const int bins = std::abs(d_cells[first].doppler_bin - d_cells[second].doppler_bin);
    return d_wraps ? std::min(bins, d_bins - bins) : bins;
}

// Whether a cell is a local maximum of its own map, detected or not, and of what lies off its edge.
bool cluster_finder::is_summit(uint32_t index) const
{
    const detection& cell = d_cells[index];
    return *std::max_element(std::begin(cell.neighbours), std::end(cell.neighbours)) <=
               cell.power &&
           std::abs(doppler_offset(cell, d_lobe_drops[map_of(cell)])) <= 0.5F;
}

// Report order breaks ties, so that a plateau has one peak.
inline bool cluster_finder::higher(uint32_t first, uint32_t second) const
{
    const float one = d_nodes[first].power;
    const float other = d_nodes[second].power;
    return one != other ? one > other : first < second;
}

float cluster_finder::level(uint32_t index) const
{
    const detection& cell = d_cells[index];
    const float power = d_nodes[index].power;
    return d_two_maps ? power / d_targets.doppler(map_of(cell)).noise_gain(cell.doppler_bin)
                      : power;
}

inline uint32_t cluster_finder::root(uint32_t index)
{
    while (d_nodes[index].parent != index) {
        uint32_t& parent = d_nodes[index].parent;
        parent = d_nodes[parent].parent;
        index = parent;
    }
    return index;
}

} // namespace gr::gpuradar::plots
