// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/sidelobes.h"

#include <algorithm>
#include <cmath>

namespace gr::gpuradar::plots {

namespace {

constexpr float margin = 1.41F;
constexpr int most_zones = 1024;
constexpr size_t most_sources = 64; // in a zone: bounds the work when a map is full of peaks

template <typename Key>
void sort_descending(std::vector<peak>& peaks, Key key)
{
    std::sort(peaks.begin(), peaks.end(), [key](const peak& first, const peak& second) {
        return first.*key != second.*key ? first.*key > second.*key : first.cell < second.cell;
    });
}

// A peak is highest in the fold whose walk is the target's. Over the noise, the difference between
// two folds is their log likelihood ratio. The fold around zero Doppler has a head start, so that a
// target whose fold can't be told keeps its folded Doppler. A wrong fold also moves a peak a little
// in Doppler, which the root of the squares of three rows hardly feels.
float fold_rank(const peak& top, int bins)
{
    constexpr float head_start = 2.0F;
    const detection& cell = *top.cell;
    const bool favoured = 2 * std::abs(cell.doppler_bin) <= bins && cell.noise > 0;
    // fmax() passes over a neighbour that is off the map or NaN.
    const double lower = std::fmax(cell.neighbours[2], 0.0F);
    const double higher = std::fmax(cell.neighbours[3], 0.0F);
    const double height = std::hypot(top.power, std::hypot(lower, higher));
    return static_cast<float>(height) + (favoured ? head_start * cell.noise : 0.0F);
}

} // namespace

sidelobe_filter::sidelobe_filter(const layout& map, spread& targets, bool only_folds)
    : d_targets(targets), d_bins(map.doppler.bins), d_only_folds(only_folds)
{
    const int cells = map.share.first_cell + map.cells;
    d_zone_cells = std::max(targets.reach(), cells / most_zones) + 1;
    d_zones.resize(cells / d_zone_cells + 1);
    for (std::vector<source>& zone : d_zones)
        zone.reserve(most_sources);
}

// Sweeps within each map, and then across the two. Within a map, peaks rank by power, not by SNR:
// in a canceller's notch, a sidelobe can stand higher over the noise than its target does.
void sidelobe_filter::apply(std::vector<peak>& peaks)
{
    for (peak& top : peaks)
        top.rank = d_targets.is_unfolded() ? fold_rank(top, d_bins) : top.power;
    sort_descending(peaks, &peak::rank);
    sweep(peaks, false);
    const auto maps_differ = [](const peak& first, const peak& second) {
        return map_of(*first.cell) != map_of(*second.cell);
    };
    if (std::adjacent_find(peaks.begin(), peaks.end(), maps_differ) == peaks.end())
        return;
    sort_descending(peaks, &peak::level);
    sweep(peaks, true);
}

void sidelobe_filter::sweep(std::vector<peak>& peaks, bool across_maps)
{
    size_t kept = 0;
    for (peak& candidate : peaks) {
        if (explained(candidate, across_maps))
            continue;
        std::vector<source>& zone = d_zones[zone_of(candidate.cell->range_cell)];
        if (zone.size() < most_sources && &candidate != &peaks.back())
            zone.push_back(d_targets.source_of(candidate));
        peaks[kept++] = candidate;
    }
    peaks.resize(kept);
    for (const peak& one : peaks)
        d_zones[zone_of(one.cell->range_cell)].clear();
}

bool sidelobe_filter::explained(peak& candidate, bool across_maps) const
{
    const detection& cell = *candidate.cell;
    const float spare = std::sqrt(candidate.power) - std::sqrt(cell.threshold);
    // Leakage under this never rejects a peak, even one that is only just over its threshold.
    const float least = std::sqrt(candidate.power) / 6;
    const int own = zone_of(cell.range_cell);
    const int last = std::min(own + 1, static_cast<int>(d_zones.size()) - 1);
    for (int zone = std::max(own - 1, 0); zone <= last; ++zone)
        for (const source& from : d_zones[zone]) {
            if ((from.map != map_of(cell)) != across_maps ||
                (d_only_folds && 2 * std::abs(from.bin - cell.doppler_bin) <= d_bins))
                continue;
            candidate.leakage += d_targets.leakage(from, cell);
            if (candidate.leakage > least && spare < margin * candidate.leakage)
                return true;
        }
    return false;
}

int sidelobe_filter::zone_of(int cell) const
{
    return std::clamp(cell / d_zone_cells, 0, static_cast<int>(d_zones.size()) - 1);
}

} // namespace gr::gpuradar::plots
