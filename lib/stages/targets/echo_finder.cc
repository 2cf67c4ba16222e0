// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/targets/echo_finder.h"

#include "core/appendix.h"
#include "dsp/noise_model.h"
#include "pipeline/bearings.h"

#include <algorithm>
#include <numeric>

namespace gr::gpuradar::targets {

namespace {

//! A plot's error, as a share of the resolution. The first term is the interpolation's own.
double error_share(double snr) { return length_of(0.08, 0.9 / std::sqrt(snr)); }

//! The width of a compressed peak. The noise's correlation falls to a half at 0.6 of it.
double resolution_cells(const range_filters& filters)
{
    const complex_taps likeness = design::range_correlation(filters, 256);
    const auto under = std::find_if(likeness.begin() + 1, likeness.end() - 1,
                                    [](auto value) { return std::abs(value) < 0.5; });
    const double before = std::abs(*(under - 1));
    const double part = std::min((before - 0.5) / std::max(before - std::abs(*under), 1e-9), 1.0);
    return std::max((static_cast<double>(under - likeness.begin() - 1) + part) / 0.6, 1.0);
}

double snr_of(const plot& found)
{
    return std::isnan(found.snr_db) ? 10.0
                                    : std::pow(10.0, std::clamp(found.snr_db, 6.0F, 200.0F) / 10);
}

} // namespace

echo_finder::echo_finder(const layout& plots, const settings& given)
    : d_plots(plots), d_antenna(given.pointing), d_beamwidth_deg(given.beamwidth_deg),
      d_resolution_m(resolution_cells(plots.range) * plots.range_step),
      d_integrated(std::clamp(plots.doppler.bins, 1, plots.pulses_per_cpi))
{
    if (plots.searched > 1 && !plots.beam_angles_deg.empty())
        d_fan.emplace(plots, given.beamwidth_deg);
}

echo echo_finder::echo_of(const plot& found, const report_header& report) const
{
    // Without a carrier, Doppler still tells objects apart, as rates too small to move them.
    const double carrier = d_plots.carrier_at(report.cpi);
    const double half_wave = carrier > 0 ? d_plots.wave_speed / carrier / 2 : 1e-12;
    // A plot has no Doppler if it is in the clutter map's one bin, or beside a FIR bank's notch.
    const bool has_doppler = !std::isnan(found.doppler_hz);
    echo made{};
    made.time_s = d_plots.mid_time_s(report.cpi);
    made.snr = snr_of(found);
    made.range_m = found.range_m;
    made.range_sigma_m = d_resolution_m * error_share(made.snr);
    made.blind_mps = half_wave * d_plots.prf_at(report.cpi);
    made.rate_mps = has_doppler ? 0.0 - found.doppler_hz * half_wave : 0.0;
    made.rate_sigma_mps =
        made.blind_mps * (has_doppler ? error_share(made.snr) : 0.8) / d_integrated;
    made.has_rate = carrier > 0 && (has_doppler || found.detector == detector_kind::clutter_map);
    made.coupling_s = carrier > 0 ? coupling_of(report) * d_plots.range_step / half_wave : 0.0;
    made.azimuth_deg = found.azimuth_deg;
    made.elevation_deg = found.elevation_deg;
    made.power = found.power;
    made.power_db = 10 * std::log10(made.power);
    made.plots = 1;
    made.measured = !std::isnan(found.azimuth_deg) &&
                    (std::isnan(d_looking.azimuth_deg) ||
                     std::abs(turn_deg(d_looking.azimuth_deg, found.azimuth_deg)) > 1e-9);
    if (const appendix given = appendix_of(report, d_plots, appendix_kind::evidence);
        given.width > 0) {
        const float* row = given.row(&found - records_of<plot>(&report));
        made.evidence = std::make_shared<std::vector<float>>(row, row + given.width);
    }
    return made;
}

const std::vector<echo>& echo_finder::of(const report_header& report)
{
    d_echoes.clear();
    if (report.stored == 0)
        return d_echoes;
    d_looking = d_antenna.at(d_plots, report.cpi);
    d_by_range.clear();
    std::for_each_n(records_of<plot>(&report), report.stored, [this](const plot& found) {
        if (std::isfinite(found.range_m + found.power) && found.power > 0)
            d_by_range.push_back(&found);
    });
    std::stable_sort(d_by_range.begin(), d_by_range.end(),
                     [](const plot* a, const plot* b) { return a->range_m < b->range_m; });
    if (d_plots.searched > 1)
        join_channels(report);
    else
        for (const plot* found : d_by_range)
            d_echoes.push_back(echo_of(*found, report));
    return d_echoes;
}

// From the strongest down, a plot takes each other channel's nearest in its resolution cell.
void echo_finder::join_channels(const report_header& report)
{
    const double prf = d_plots.prf_at(report.cpi);
    std::vector<size_t> by_power(d_by_range.size());
    std::iota(by_power.begin(), by_power.end(), 0);
    std::stable_sort(by_power.begin(), by_power.end(), [this](size_t a, size_t b) {
        return d_by_range[a]->power > d_by_range[b]->power;
    });
    std::vector<bool> taken(d_by_range.size());
    std::vector<const plot*> by_channel;
    for (const size_t strongest : by_power) {
        if (taken[strongest])
            continue;
        const plot& centre = *d_by_range[strongest];
        const auto distance = [&](const plot* other) {
            const double hertz = folded(other->doppler_hz - centre.doppler_hz, prf);
            if (!d_fan && std::abs(turn_deg(centre.azimuth_deg, other->azimuth_deg)) > 1e-6)
                return 1.0; // an earlier stage has found it to be another object
            return std::fmax(std::abs(other->range_m - centre.range_m) / d_resolution_m,
                             std::abs(hertz) / prf * d_integrated);
        };
        size_t first = strongest, end = strongest;
        while (first > 0 && d_by_range[first - 1]->range_m >= centre.range_m - d_resolution_m)
            --first;
        while (end < taken.size() && d_by_range[end]->range_m <= centre.range_m + d_resolution_m)
            ++end;
        by_channel.assign(d_plots.searched, nullptr);
        by_channel.at(centre.channel) = &centre;
        for (size_t i = first; i < end; ++i) {
            const plot*& held = by_channel.at(d_by_range[i]->channel);
            if (!taken[i] && distance(d_by_range[i]) < (held != nullptr ? distance(held) : 1.0))
                held = d_by_range[i];
        }
        uint32_t plots = 0;
        for (size_t i = first; i < end; ++i)
            if (by_channel[d_by_range[i]->channel] == d_by_range[i]) {
                taken[i] = true;
                ++plots;
            }
        if (d_fan)
            add_sources(by_channel, report);
        else
            d_echoes.emplace_back(echo_of(centre, report)).plots = plots;
    }
    std::stable_sort(d_echoes.begin(), d_echoes.end(),
                     [](const echo& a, const echo& b) { return a.range_m < b.range_m; });
}

void echo_finder::add_sources(const std::vector<const plot*>& by_channel,
                              const report_header& report)
{
    std::vector<double> amplitudes;
    const plot* strongest = nullptr;
    for (const plot* found : by_channel) {
        amplitudes.push_back(found != nullptr ? std::sqrt(found->power) : 0.0);
        if (found != nullptr && (strongest == nullptr || found->power > strongest->power))
            strongest = found;
    }
    if (strongest == nullptr)
        return;
    const auto sources =
        d_fan->sources(amplitudes, std::sqrt(strongest->power / snr_of(*strongest)));
    const size_t first = d_echoes.size();
    for (const beam_fan::source& each : sources) {
        const plot* own = by_channel[d_fan->nearest_beam(each.sine)];
        echo& made = d_echoes.emplace_back(echo_of(own != nullptr ? *own : *strongest, report));
        made.azimuth_deg = offset_angle(d_looking.azimuth_deg, std::asin(each.sine) * 180 / M_PI);
        made.measured = true;
        made.plots = 0;
    }
    // Each plot counts for the nearest source, and each source has at least one.
    for (const plot* found : by_channel)
        if (found != nullptr)
            ++std::min_element(d_echoes.begin() + static_cast<ptrdiff_t>(first), d_echoes.end(),
                               [&](const echo& a, const echo& b) {
                                   return std::abs(turn_deg(a.azimuth_deg, found->azimuth_deg)) <
                                          std::abs(turn_deg(b.azimuth_deg, found->azimuth_deg));
                               })
                  ->plots;
    for (size_t i = first; i < d_echoes.size(); ++i)
        d_echoes[i].plots = std::max(d_echoes[i].plots, 1U);
}

} // namespace gr::gpuradar::targets
