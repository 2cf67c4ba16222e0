// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/pulse_clock.h"
#include "dsp/fourier.h"
#include "scene/renderer.h"
#include "stages/compression/filters.h"
#include "stages/ddc/filters.h"

// A plain float64 receiver for what the simulator draws.
namespace gr::gpuradar::test {

constexpr double cell_m = speed_of_light / 2 / 10e6;
constexpr double noise_power = 1e-5;

using rows = std::vector<complex_taps>;

inline double decibels(double power) { return 10 * std::log10(power); }

//! A renderer on the CPU, into plain arrays.
class host_renderer : public scene_renderer
{
public:
    host_renderer(const layout& pulses, const waveform& pulse, const scene& shown,
                  const antenna& mount)
        : scene_renderer(pulses, pulse, shown, mount, *engine::open_processor("cpu", 0, 0), 1)
    {
    }

    void render(uint64_t cpi, const std::vector<void*>& channels)
    {
        std::vector<std::byte*> out;
        out.reserve(channels.size());
        for (void* channel : channels)
            out.push_back(static_cast<std::byte*>(channel));
        scene_renderer::render(out, {cpi, 1, 1});
    }
};

//! One CPI as [channel][pulse][sample], over full scale.
inline std::vector<rows> render(const layout& pulses, const waveform& pulse, const scene& shown,
                                uint64_t cpi = 0, const antenna& mount = {})
{
    const size_t parts =
        pulses.type == sample_type::float32 || pulses.type == sample_type::int16 ? 1 : 2;
    const bool integer = pulses.sample_size() == 2 * parts;
    const size_t count = parts * pulses.rows * pulses.cells;
    std::vector<float> floats(pulses.channels * count);
    std::vector<int16_t> shorts(floats.size());
    std::vector<void*> channels;
    for (size_t at = 0; at < floats.size(); at += count)
        channels.push_back(integer ? static_cast<void*>(&shorts[at]) : &floats[at]);
    host_renderer(pulses, pulse, shown, mount).render(cpi, channels);

    size_t next = 0;
    const auto take = [&] { return integer ? shorts[next++] / 32768.0 : floats[next++]; };
    std::vector<rows> cube(pulses.channels, rows(pulses.rows, complex_taps(pulses.cells)));
    for (rows& channel : cube)
        for (complex_taps& row : channel)
            for (auto& sample : row)
                sample = {take(), parts == 2 ? take() : 0.0};
    return cube;
}

//! Mixes, filters and decimates CPI \p cpi.
inline rows down_convert(const rows& windows, const layout& pulses, const scene& shown,
                         double bandwidth, uint64_t cpi)
{
    const bool real = pulses.type == sample_type::float32 || pulses.type == sample_type::int16;
    const double rate = pulses.sample_rate;
    const real_taps taps =
        design::ddc_low_pass(rate, shown.if_frequency, shown.decimation, bandwidth, real);
    const int half = taps.size() / 2;
    const design::pulse_clock clock(rate, pulses.prf, pulses.window_delay);
    rows out;
    for (complex_taps row : windows) {
        const uint64_t pulse = cpi * pulses.rows + out.size();
        const double opens =
            pulses.gated ? pulse / pulses.prf + pulses.window_delay : clock.start(pulse) / rate;
        for (int n = 0; n < pulses.cells; ++n)
            row[n] *=
                (real ? 2.0 : 1.0) *
                design::phasor(-shown.if_frequency * (shown.continuous_phase * opens + n / rate));
        complex_taps& low = out.emplace_back();
        for (int k = 0; k < pulses.cells; k += shown.decimation) {
            low.emplace_back();
            for (int n = std::max(k - half, 0); n <= std::min(k + half, pulses.cells - 1); ++n)
                low.back() += row[n] * taps[n - k + half];
        }
    }
    return out;
}

inline rows compress(const rows& windows, const complex_taps& filter)
{
    rows out;
    for (const complex_taps& row : windows) {
        complex_taps& cells = out.emplace_back(row.size() - filter.size() + 1);
        for (size_t k = 0; k < cells.size(); ++k)
            for (size_t m = 0; m < filter.size(); ++m)
                cells[k] += row[k + m] * std::conj(filter[m]);
    }
    return out;
}

//! The unit-energy sum over pulses at \p cell, tuned to \p frequency cycles a pulse.
inline std::complex<double> integrate(const rows& profiles, int cell, double frequency)
{
    std::complex<double> sum;
    for (size_t n = 0; n < profiles.size(); ++n)
        sum += profiles[n][cell] * design::phasor(-frequency * n);
    return sum / std::sqrt(profiles.size());
}

//! The mean of first[n + lag]·conj(second[n]) over pulses, and cells from \p begin to \p end.
inline std::complex<double> covariance(const rows& first, const rows& second, int lag, int begin,
                                       int end)
{
    std::complex<double> sum;
    for (size_t n = 0; n + lag < first.size(); ++n)
        for (int cell = begin; cell < end; ++cell)
            sum += first[n + lag][cell] * std::conj(second[n][cell]);
    return sum / static_cast<double>((first.size() - lag) * (end - begin));
}

inline double mean_power(const rows& profiles)
{
    return covariance(profiles, profiles, 0, 0, profiles[0].size()).real();
}

inline target target_at(double range_m, double range_rate_mps, double snr_db)
{
    target made;
    made.range_m = range_m;
    made.range_rate_mps = range_rate_mps;
    made.snr_db = snr_db;
    return made;
}

inline scene without_noise(std::vector<target> targets, std::vector<clutter> clutters = {})
{
    scene made;
    made.targets = std::move(targets);
    made.clutters = std::move(clutters);
    made.noise_db.reset();
    return made;
}

} // namespace gr::gpuradar::test
