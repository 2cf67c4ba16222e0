// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/distinct_targets.h"

#include "dsp/noise_model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace gr::gpuradar::plots {

namespace {

// An untapered array's sidelobes are 13 dB down, or 9 dB under a target between two beams.
constexpr float highest_sidelobe = 0.16F;
constexpr float least_dip = 0.5F;

// The range resolution in cells: the first lag at which the noise's correlation is under a half.
int resolution_cells(const range_filters& filters)
{
    const complex_taps likeness = design::range_correlation(filters, 256);
    return static_cast<int>(std::find_if(likeness.begin(), likeness.end(),
                                         [](auto value) { return std::abs(value) < 0.5; }) -
                            likeness.begin());
}

} // namespace

distinct_targets::distinct_targets(const layout& plots)
    : d_range_m(plots.searched > 1 ? resolution_cells(plots.range) * plots.range_step : 0.0),
      d_plots(plots), d_beams_deg(plots.beam_angles_deg)
{
}

const std::vector<const plot*>& distinct_targets::of(const report_header& report)
{
    d_prf = d_plots.prf_at(report.cpi);
    d_doppler_hz = d_prf / std::clamp(d_plots.doppler.bins, 1, d_plots.pulses_per_cpi);
    d_by_range.clear();
    d_kept.clear();
    std::for_each_n(records_of<plot>(&report), report.stored, [this](const plot& found) {
        const bool may_have_copies = d_range_m > 0 && std::isfinite(found.range_m + found.power);
        (may_have_copies ? d_by_range : d_kept).push_back(&found);
    });
    std::stable_sort(d_by_range.begin(), d_by_range.end(), [](const plot* one, const plot* other) {
        return one->range_m < other->range_m;
    });
    std::vector<size_t> by_power(d_by_range.size());
    std::iota(by_power.begin(), by_power.end(), 0);
    std::stable_sort(by_power.begin(), by_power.end(), [this](size_t one, size_t other) {
        return d_by_range[one]->power > d_by_range[other]->power;
    });
    d_settled.assign(d_by_range.size(), false);
    for (const size_t index : by_power)
        if (!d_settled[index]) {
            d_settled[index] = true;
            d_kept.push_back(d_by_range[index]);
            drop_copies_of(index);
        }
    std::sort(d_kept.begin(), d_kept.end());
    return d_kept;
}

template <typename Visit>
void distinct_targets::around(const plot& centre, Visit visit) const
{
    auto at = std::partition_point(d_by_range.begin(), d_by_range.end(), [&](const plot* found) {
        return found->range_m < centre.range_m - d_range_m;
    });
    for (; at != d_by_range.end() && (*at)->range_m <= centre.range_m + d_range_m; ++at)
        // An unknown Doppler matches any.
        if (!(std::abs(std::remainder((*at)->doppler_hz - centre.doppler_hz, d_prf)) >
              d_doppler_hz))
            visit(at - d_by_range.begin());
}

// Drops the other channels' plots of the same target as `kept`. A target has one plot in a channel,
// so only each channel's nearest counts.
void distinct_targets::drop_copies_of(size_t kept)
{
    const plot& target = *d_by_range[kept];
    const auto distance = [&](size_t index) {
        return std::abs(d_by_range[index]->range_m - target.range_m);
    };
    std::map<uint16_t, size_t> nearest;
    around(target, [&](size_t index) {
        const plot& other = *d_by_range[index];
        if (d_settled[index] || other.channel == target.channel || resolved_in_angle(other, target))
            return;
        size_t& copy = nearest.try_emplace(other.channel, index).first->second;
        copy = distance(index) < distance(copy) ? index : copy;
    });
    for (const auto& [channel, copy] : nearest)
        d_settled[copy] = true;
}

// Whether a plot is too strong for a sidelobe, and some beam between the two shows a dip.
bool distinct_targets::resolved_in_angle(const plot& weaker, const plot& stronger) const
{
    if (std::max(weaker.channel, stronger.channel) >= d_beams_deg.size() ||
        weaker.power < highest_sidelobe * stronger.power)
        return false;
    const auto between = [&](double angle) {
        return (angle - d_beams_deg[weaker.channel]) * (angle - d_beams_deg[stronger.channel]) < 0;
    };
    auto dips = std::count_if(d_beams_deg.begin(), d_beams_deg.end(), between);
    around(stronger, [&](size_t index) {
        const plot& other = *d_by_range[index];
        if (other.channel < d_beams_deg.size() && between(d_beams_deg[other.channel]) &&
            other.power > least_dip * weaker.power)
            --dips;
    });
    return dips > 0;
}

} // namespace gr::gpuradar::plots
