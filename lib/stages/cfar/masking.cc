// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/masking.h"

#include "core/checks.h"
#include "detect/cfar_textbook.h"
#include "dsp/range_response.h"

#include <algorithm>
#include <numeric>

namespace gr::gpuradar::design {

namespace {

// The noise estimate at a target's peak, over the peak. Other Doppler rows count as empty.
double own_estimate(const range_response& target, const cfar_window& window)
{
    const int side = window.side_cells(window.range_reach());
    real_taps training;
    for (const int sign : {-1, 1})
        for (int cell = window.guard_range + 1; cell <= window.range_reach(); ++cell)
            training.push_back(target.level(sign * cell));
    const auto middle = training.begin() + window.train_range;
    if (window.kind == cfar_kind::so)
        return std::min(std::accumulate(training.begin(), middle, 0.0),
                        std::accumulate(middle, training.end(), 0.0)) /
               side;
    const int all = 2 * side + window.own_range_cells();
    const int above = all - os_rank(window, all);
    std::sort(training.rbegin(), training.rend());
    return above < static_cast<int>(training.size()) ? training[above] : 0.0;
}

bool may_miss_peaks(const layout& map, const cfar_window& window)
{
    return (window.kind == cfar_kind::so ||
            (window.kind == cfar_kind::os && window.os_rank <= 0.5)) &&
           map.cells > 2 * window.range_reach();
}

void check_against(const layout& map, const cfar_window& window, double multiplier)
{
    double worst = 0.0;
    for_each_range_response(map, window.range_reach(), [&](const range_response& target) {
        worst = std::max(worst, own_estimate(target, window));
    });
    require(
        worst * multiplier < 1,
        "train_range is {} and guard_range is {}, which puts a threshold {:.0f} dB over training "
        "cells that a target's own echo fills to {:.0f} dB under its peak, so kind = \"{}\" "
        "would report the echo's edges and miss the target: raise train_range or guard_range",
        window.train_range, window.guard_range, 10 * std::log10(multiplier),
        -10 * std::log10(worst), window.kind == cfar_kind::so ? "so" : "os");
}

} // namespace

void check_finds_peaks(const layout& map, const cfar_window& window,
                       const cfar_multipliers& multipliers)
{
    if (!may_miss_peaks(map, window))
        return;
    const auto row = std::max_element(multipliers.row_gain.begin(), multipliers.row_gain.end()) -
                     multipliers.row_gain.begin();
    check_against(map, window,
                  multipliers.multiplier[row * multipliers.clippings + window.range_reach()]);
}

void check_finds_peaks(const layout& map, const cfar_window& window, double pfa)
{
    if (!may_miss_peaks(map, window))
        return;
    const int side = window.side_cells(window.range_reach());
    const int all = 2 * side + window.own_range_cells();
    check_against(map, window,
                  window.kind == cfar_kind::so ? textbook_halves(false, side, side, pfa)
                                               : textbook_os(all, os_rank(window, all), pfa));
}

} // namespace gr::gpuradar::design
