// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/doppler/walk.h"

#include "core/checks.h"
#include "dsp/range_walk.h"

#include <array>

namespace gr::gpuradar::engine {

namespace {

//! Reads a row \p cells farther out, by a sinc under Kaiser's window. Its error is 50 dB down over
//! 0.8 of the band. A range FFT's band is \p off_centre by half of the cells' rate.
pulse_shift shift_by(double cells, bool off_centre)
{
    constexpr int half = pulse_shift::taps / 2;
    constexpr double beta = 5.0;
    pulse_shift made{static_cast<int>(std::floor(cells)) - half + 1, {}};
    std::array<double, pulse_shift::taps> weights{};
    double sum = 0.0;
    for (int tap = 0; tap < pulse_shift::taps; ++tap) {
        const double apart = made.first + tap - cells;
        const double taper = std::sqrt(std::max(1 - std::pow(apart / half, 2), 0.0));
        const double sinc = apart == 0 ? 1.0 : std::sin(M_PI * apart) / (M_PI * apart);
        sum += weights[tap] = sinc * std::cyl_bessel_i(0.0, beta * taper);
    }
    for (int tap = 0; tap < pulse_shift::taps; ++tap) {
        const bool turned = off_centre && (made.first + tap) % 2 != 0;
        made.weights[tap] = static_cast<float>(weights[tap] / (turned ? -sum : sum));
    }
    return made;
}

} // namespace

walk_plan::walk_plan(const walk_spec& spec, int channels, int max_cpis)
    : plain{spec.input.first_channels(channels),
            spec.output.first_channels(channels),
            {1.0},
            spec.allow_fused,
            max_cpis}
{
    const layout& map = spec.output;
    const int bins = map.doppler.bins;
    const auto pulses = static_cast<int>(map.doppler.window.size());
    if (spec.canceller != real_taps{1.0})
        canceller = mti_spec{plain.input, spec.canceller};
    plain.input.rows = pulses;
    plain.output.rows = bins;
    plain.output.doppler.first_bin = -(bins / 2);

    const design::walk_bands all(map);
    const int end = map.doppler.first_bin + map.rows;
    for (int bin = map.doppler.first_bin; bin < end; bin += bands.back().rows) {
        const int band = all.band_of(bin);
        bands.push_back({bin - map.doppler.first_bin, std::min(all.first_bin(band + 1), end) - bin,
                         ((bin + bins / 2) % bins + bins) % bins});
        // About the window's centre, so that a wrong band blurs a target but doesn't move it.
        for (int pulse = 0; pulse < pulses; ++pulse)
            shifts.push_back(shift_by(all.walk(band * all.rows()) * (pulse - (pulses - 1) / 2.0) /
                                          map.pulses_per_cpi,
                                      !map.range.fft_window.empty()));
    }
}

layout unfolded(layout map, double least_mps, double most_mps)
{
    require(least_mps < most_mps && std::isfinite(most_mps - least_mps),
            "range_walk_mps is [{}, {}], but must go from a lower range rate to a higher one",
            least_mps, most_mps);
    require(map.carrier_frequency > 0, "carrier_frequency is 0, but range_walk_mps needs it");
    const int bins = map.doppler.bins;
    // A main lobe's width beyond each end, so that a target there has its neighbours.
    const double margin = 2 * std::ceil(1.0 * bins / map.pulses_per_cpi);
    // The lowest PRF needs the most rows. The others have as many, so that their reports merge.
    double lowest = map.prf;
    for (const round_entry& entry : map.round)
        lowest = std::min(lowest, entry.prf);
    const double step = -lowest / bins * map.wave_speed / map.carrier_frequency / 2;
    double first = std::floor(most_mps / step) - margin;
    double last = std::ceil(least_mps / step) + margin;
    const double lacking = std::max(std::ceil((bins + margin - (last - first)) / 2), 0.0);
    first -= lacking;
    last += lacking;
    require(last - first < limits::rows && std::max(-first, last) < limits::cells,
            "range_walk_mps is [{}, {}], which takes the Doppler bins from {:.0f} to {:.0f}, but a "
            "map has at most {} rows: narrow it",
            least_mps, most_mps, first, last, limits::rows);
    map.doppler.first_bin = static_cast<int>(first);
    map.rows = static_cast<int>(last - first) + 1;
    map.doppler.mtd_canceller.clear();

    const double walk = std::abs(design::walk_bands(map).walk(std::max(-first, last)));
    require(
        walk <= limits::cfar_reach,
        "range_walk_mps is [{}, {}], which crosses {:.0f} cells in a CPI, but at most {} can be "
        "undone: narrow it, or shorten the CPI",
        least_mps, most_mps, walk, limits::cfar_reach);
    map.validate();
    return map;
}

int walk_reach(const layout& map)
{
    const int fastest = std::max(-map.doppler.first_bin, map.doppler.first_bin + map.rows);
    // A band's middle may lie up to half a cell of walk beyond the map.
    const double walk = std::abs(design::walk_bands(map).walk(fastest)) + 1;
    return static_cast<int>(std::ceil(walk / 2)) + pulse_shift::taps / 2;
}

} // namespace gr::gpuradar::engine
