// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/ground.h"

#include "core/checks.h"
#include "scene/timing.h"

#include <map>

namespace gr::gpuradar::simulation {

namespace {

constexpr int most_trips = 32;       // the layers grow as its square
constexpr double range_slack = 1e-6; // of a step: a scatterer on the clutter's edge is in it

} // namespace

template <typename Power>
Eigen::VectorXf ground::summed(const layer& part, Power power_at) const
{
    Eigen::VectorXf powers = Eigen::VectorXf::Zero(d_row.count);
    for (const double further : part.further_m)
        for (int n = 0; n < d_row.count; ++n) {
            const double range = d_row.first_m + further + n * d_row.step_m;
            if (range >= d_nearest_m && range <= d_farthest_m)
                powers[n] += static_cast<float>(d_row.power * power_at(range));
        }
    return powers.cwiseSqrt();
}

ground::ground(const layout& pulses, const scene& shown, size_t index, const echo_model& echoes)
    : d_row(echoes.scatterers())
{
    const clutter& patch = shown.clutters[index];
    const std::vector<bool> always(pulses.rows, true);
    d_nearest_m = patch.min_range_m - range_slack * d_row.step_m;
    d_farthest_m = patch.max_range_m.value_or(d_row.end_m) + range_slack * d_row.step_m;
    if (is_spiky(patch, index))
        d_texture.emplace(shown, index, d_row.resolution_m);
    if (!d_texture && pulses.round.empty()) {
        d_layers.push_back({always, {}, echoes.plan_clutter(patch)});
        return;
    }
    // Clutter that just fills each window must not reach the next PRF's from beyond it.
    if (d_row.folds && (patch.max_range_m || pulses.round.empty()))
        find_layers(pulses, index);
    else
        d_layers.push_back({always, {0.0}, {}});
    for (layer& each : d_layers)
        each.amplitudes = summed(each, [](double /*range_m*/) { return 1.0; });
}

void ground::find_layers(const layout& pulses, size_t index)
{
    const timing clock(pulses);
    const double metres = pulses.wave_speed / 2;
    const double least = d_nearest_m - d_row.first_m - (d_row.count - 1) * d_row.step_m;
    const double most = d_farthest_m - d_row.first_m;
    for (int entry = 0; entry < pulses.entries(); ++entry) {
        const double trips = (d_farthest_m - d_nearest_m) / metres * pulses.prf_at(entry);
        require(trips <= most_trips,
                "clutter {} spans {:.1f} unambiguous ranges, but if it is spiky or there are "
                "several PRFs it may span {}; lower max_range_m",
                index, trips, most_trips);
    }

    // Stretches within a thousandth of a step of each other differ only by rounding.
    std::map<double, std::vector<bool>> stretches;
    const double alike = 1e-3 * d_row.step_m;
    for (int row = 0; row < pulses.rows; ++row) {
        const int64_t pulse = int64_t{pulses.share.cpi_first} * pulses.rows + row;
        const int64_t last = clock.pulse_before(pulse, least / metres);
        for (int64_t sent = clock.pulse_before(pulse, most / metres); sent <= last; ++sent) {
            const double further = metres * clock.between(sent, pulse);
            if (further < least || further > most)
                continue;
            auto found = stretches.lower_bound(further - alike);
            if (found == stretches.end() || found->first > further + alike)
                found = stretches.emplace(further, std::vector<bool>(pulses.rows)).first;
            found->second[row] = true;
        }
    }
    std::map<std::vector<bool>, std::vector<double>> by_windows;
    for (const auto& [further, heard] : stretches)
        by_windows[heard].push_back(further);
    for (const auto& [heard, further] : by_windows)
        d_layers.push_back({heard, further, {}});
}

Eigen::VectorXf ground::amplitudes(const layer& part, double azimuth_deg, double time_s) const
{
    if (!d_texture)
        return part.amplitudes;
    return summed(part,
                  [&](double range_m) { return d_texture->at(range_m, azimuth_deg, time_s); });
}

} // namespace gr::gpuradar::simulation
