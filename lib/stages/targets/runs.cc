// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/targets/runs.h"

#include <algorithm>

namespace gr::gpuradar::targets {

namespace {

constexpr double widest_guess_deg = 10; // for a beam whose width isn't given
constexpr size_t most_echoes = 4096;    // of a run

void widen(double& middle, double& half, double angle)
{
    if (std::isnan(middle))
        middle = angle;
    const double off = turn_deg(middle, angle);
    const double more = std::max(std::abs(off) - half, 0.0) / 2;
    middle += std::copysign(more, off);
    half += more;
}

double degrees_between(const pointing& a, const pointing& b)
{
    return length_of(turn_deg(a.azimuth_deg, b.azimuth_deg),
                     turn_deg(a.elevation_deg, b.elevation_deg));
}

} // namespace

void extent::add(const echo& one)
{
    widen(azimuth_deg, half_azimuth_deg, one.azimuth_deg);
    widen(elevation_deg, half_elevation_deg, one.elevation_deg);
}

double extent::degrees_from(const extent& other) const
{
    const double across = std::abs(turn_deg(azimuth_deg, other.azimuth_deg));
    const double up = std::abs(turn_deg(elevation_deg, other.elevation_deg));
    return length_of(std::max(across - half_azimuth_deg - other.half_azimuth_deg, 0.0),
                     std::max(up - half_elevation_deg - other.half_elevation_deg, 0.0));
}

void run::add(const echo& one)
{
    const echo before = echoes.empty() ? one : mean;
    weight += 1 / squared(one.range_sigma_m);
    const double share = 1 / squared(one.range_sigma_m) / weight;
    mean = one.snr > before.snr ? one : before;
    mean.time_s = before.time_s + share * (one.time_s - before.time_s);
    mean.range_m = before.range_m + share * (one.range_m - before.range_m);
    rate_weight += 1 / squared(one.rate_sigma_mps);
    mean.rate_mps = before.rate_mps + folded(one.rate_mps - before.rate_mps, one.blind_mps) /
                                          squared(one.rate_sigma_mps) / rate_weight;
    mean.rate_sigma_mps = std::min(before.rate_sigma_mps, one.rate_sigma_mps);
    mean.has_rate = before.has_rate || one.has_rate;
    energy += one.snr;
    mean.plots = one.plots + (echoes.empty() ? 0 : before.plots);
    angles.add(one);
    echoes.push_back(one);
}

run_builder::run_builder(const layout& plots, const settings& given, double measuring_width_deg)
    : d_plots(plots), d_given(given),
      d_reach_deg(given.beamwidth_deg > 0 ? 1.25 * given.beamwidth_deg : widest_guess_deg),
      d_measured_deg(measuring_width_deg > 0 ? 0.6 * measuring_width_deg : widest_guess_deg),
      d_span_s(given.pointing.look_s(plots)), d_runs(plots.entries())
{
    const antenna& beam = given.pointing;
    const double width = given.beamwidth_deg;
    if (const double pace = 6 * std::abs(beam.rpm()); pace > 0) { // degrees a second
        // A target may fade for a CPI or two. A whole round passes, so each PRF has had its turn.
        const double round_s = plots.time_s(plots.entries());
        d_gap_s =
            width > 0 ? std::max(round_s, 0.7 * width / pace) : std::max(3 * round_s, 1.5 / pace);
        d_reach_deg = (d_gap_s + round_s / plots.entries()) * pace;
        d_longest_s =
            std::min(std::max(10 * (width > 0 ? width : 4.0), 4 * d_reach_deg), 90.0) / pace;
        d_span_s = d_longest_s;
    } else if (const int positions = beam.positions(plots); positions > 1) {
        d_last_near.assign(positions, -1);
        const auto at = [&](int position) {
            return beam.at(plots, uint64_t{1} * position * beam.dwell_cpis());
        };
        for (int position = 1; position < positions && width == 0; ++position)
            if (const double step = degrees_between(at(position - 1), at(position)); step > 0)
                d_reach_deg = std::min(d_reach_deg, 1.5 * step);
    }
}

bool run_builder::together(const run& a, const run& b) const
{
    const double size_deg = d_given.size_m / std::max(a.mean.range_m, 1e-9) * 180 / M_PI;
    return a.angles.degrees_from(b.angles) <=
           std::max(reach_deg(a.mean.measured || b.mean.measured), size_deg);
}

//! When the beam will have left, for this look, an object that it sees in \p cpi.
double run_builder::closing_time(uint64_t cpi)
{
    const antenna& beam = d_given.pointing;
    if (beam.rpm() != 0)
        return d_plots.mid_time_s(cpi) + d_gap_s * (1 - 1e-6);
    const uint64_t look = beam.look(d_plots, cpi);
    // Half a CPI before the middle of the report that has the last CPI before this one.
    const auto report_before = [this](uint64_t end) {
        const uint64_t report =
            end - 1 - uint64_t{1} * (d_plots.integrated - 1) * d_plots.entries();
        return d_plots.time_s(report) +
               (d_plots.span_s(report) - d_plots.cpi_duration_s(report)) / 2;
    };
    if (d_last_near.empty())
        return report_before((look + 1) * d_plots.entries() * d_plots.integrated);
    const uint64_t dwell = beam.dwell_cpis();
    const pointing here = beam.at(d_plots, cpi);
    int& last = d_last_near[here.position];
    if (last < 0)
        for (last = static_cast<int>(d_last_near.size()) - 1;
             degrees_between(here, beam.at(d_plots, last * dwell)) > d_reach_deg; --last) {
        }
    return report_before((look * d_last_near.size() + last + 1) * dwell);
}

//! In squared standard deviations, or infinite if \p next can't belong to the run.
double run_builder::misfit(const run& open, const echo& next) const
{
    const echo& last = open.echoes.back();
    if (open.echoes.size() >= most_echoes || last.time_s >= next.time_s)
        return INFINITY;
    extent where;
    where.add(next);
    const double angle =
        open.angles.degrees_from(where) / reach_deg(next.measured || last.measured);
    const double moved =
        std::max(d_given.max_speed_mps, std::abs(last.rate_mps)) * (next.time_s - last.time_s);
    const double range = std::max(std::abs(next.range_m - last.range_m) - moved, 0.0) /
                         length_of(last.range_sigma_m, next.range_sigma_m);
    const echo& known = last.has_rate ? last : open.mean;
    const double rate = std::abs(folded(next.rate_mps - known.rate_mps, next.blind_mps)) /
                        length_of(known.rate_sigma_mps, next.rate_sigma_mps);
    if (angle > 1 || std::max(range, rate) > gate_sigmas)
        return INFINITY;
    return squared(range) + squared(rate) + (next.measured ? squared(gate_sigmas * angle) : 0.0);
}

void run_builder::add(uint64_t cpi, const std::vector<echo>& echoes)
{
    if (echoes.empty())
        return;
    const auto entry = static_cast<int>(cpi % d_runs.size());
    std::vector<run>& runs = d_runs[entry];
    const auto earlier = static_cast<ptrdiff_t>(runs.size());
    const double closes_s = closing_time(cpi);

    // A run is sorted by its mean range, from which its last echo may have moved away.
    double slack = 0.0;
    for (const run& each : runs) {
        const echo& last = each.echoes.back();
        slack = std::max(slack, std::abs(last.range_m - each.mean.range_m) +
                                    gate_sigmas * last.range_sigma_m +
                                    std::max(d_given.max_speed_mps, std::abs(last.rate_mps)) *
                                        (echoes[0].time_s - last.time_s));
    }
    struct link {
        double misfit;
        ptrdiff_t run;
        size_t echo;
    };
    std::vector<link> links;
    for (size_t i = 0; i < echoes.size(); ++i) {
        const double reach = slack + gate_sigmas * echoes[i].range_sigma_m;
        auto near = std::partition_point(runs.begin(), runs.end(), [&](const run& each) {
            return each.mean.range_m < echoes[i].range_m - reach;
        });
        for (; near != runs.end() && near->mean.range_m <= echoes[i].range_m + reach; ++near)
            if (const double cost = misfit(*near, echoes[i]); std::isfinite(cost))
                links.push_back({cost, near - runs.begin(), i});
    }
    std::stable_sort(links.begin(), links.end(),
                     [](const link& a, const link& b) { return a.misfit < b.misfit; });
    std::vector<bool> linked(echoes.size());
    const auto extend = [&](run& longer, size_t index) {
        longer.add(echoes[index]);
        longer.closes_s =
            longer.echoes.size() < most_echoes ? std::max(longer.closes_s, closes_s) : -1.0;
        linked[index] = true;
    };
    for (const link& each : links)
        if (!linked[each.echo] && runs[each.run].echoes.back().time_s < echoes[0].time_s)
            extend(runs[each.run], each.echo);
    for (size_t i = 0; i < echoes.size(); ++i)
        if (!linked[i]) {
            runs.emplace_back().entry = entry;
            extend(runs.back(), i);
        }
    if (earlier > 0)
        std::stable_sort(runs.begin(), runs.end(), [](const run& a, const run& b) {
            return a.mean.range_m < b.mean.range_m;
        });
}

void run_builder::drop_used()
{
    for (std::vector<run>& runs : d_runs)
        runs.erase(
            std::remove_if(runs.begin(), runs.end(), [](const run& each) { return each.used; }),
            runs.end());
}

} // namespace gr::gpuradar::targets
