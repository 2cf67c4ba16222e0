// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/interference.h"

namespace gr::gpuradar::simulation {

namespace {

// The phase in cycles, `time` seconds into a linear sweep that passes 0 Hz at its middle.
double sweep_cycles(double slope, double duration, double time)
{
    return slope * std::pow(time - duration / 2, 2) / 2;
}

} // namespace

interference::interference(const layout& pulses, const waveform& pulse, const scene& shown,
                           double noise_amplitude, const beam_pattern& beams)
    : d_pulses(pulses), d_timing(pulses), d_beams(&beams), d_seed(shown.seed), d_fmcw(shown.fmcw),
      d_duration(pulse.duration()), d_slope(d_fmcw ? pulse.bandwidth() / pulse.duration() : 0.0),
      d_band(received_band(pulses, pulse, shown)),
      d_noise_amplitude(noise_amplitude * std::sqrt(d_band.width() / pulses.sample_rate)),
      d_jammers(shown.jammers), d_interferers(shown.interferers)
{
    for (const jammer& one : d_jammers) {
        const double half = one.bandwidth.value_or(0.0) / 2;
        const band filled =
            one.bandwidth ? band{one.offset_frequency - half, one.offset_frequency + half} : d_band;
        const bool is_white = filled.width() >= pulses.sample_rate;
        // Twice the window, so that its two ends aren't neighbours.
        if (!is_white && !d_work)
            d_work.emplace(design::power_of_two_from(size_t{2} * pulses.cells));
        d_spectra.push_back(is_white ? Eigen::VectorXf() : spectrum_of(filled));
    }
}

Eigen::VectorXf interference::spectrum_of(const band& filled) const
{
    const int64_t size = d_work->size();
    const double low = filled.low / d_pulses.sample_rate * size;
    const double high = filled.high / d_pulses.sample_rate * size;
    Eigen::VectorXf powers = Eigen::VectorXf::Zero(size);
    for (int64_t bin = std::llround(low); bin <= std::llround(high); ++bin)
        powers[(bin + size) % size] += static_cast<float>(
            (std::min(high, bin + 0.5) - std::max(low, bin - 0.5)) / (high - low));
    return powers.cwiseSqrt();
}

void interference::begin(uint64_t cpi)
{
    d_cpi = cpi;
    d_looks = d_beams->looks(cpi);
    d_noises.clear();
    for (size_t index = 0; index < d_jammers.size(); ++index)
        d_noises.emplace_back(d_seed, cpi, random_use::jammer, index);
}

void interference::add_window(int64_t pulse, scene_plan& plan)
{
    const size_t first = plan.profiles.size();
    const auto add = [&](const Eigen::RowVectorXcf& amplitudes) {
        const auto length = static_cast<Eigen::Index>(profile_length(d_pulses.cells));
        plan.profiles.resize(first + length * d_pulses.channels);
        Eigen::MatrixXcf::Map(&plan.profiles[first], length, d_pulses.channels)
            .topRows(d_pulses.cells)
            .noalias() += d_signal * amplitudes;
    };
    for (size_t index = 0; index < d_jammers.size(); ++index) {
        const jammer& one = d_jammers[index];
        if (d_pulses.time_s(d_cpi) * (1 + 1e-12) < one.start_time)
            continue;
        draw_noise(index);
        add(gains(one.azimuth_deg, one.elevation_deg, one.jnr_db, pulse));
    }
    for (size_t index = 0; index < d_interferers.size(); ++index)
        if (const interferer& one = d_interferers[index]; draw_pulses(index, pulse))
            add(gains(one.azimuth_deg, one.elevation_deg, one.inr_db, pulse));
    if (plan.profiles.size() > first)
        plan.add_profile(first);
}

void interference::draw_noise(size_t index)
{
    if (d_spectra[index].size() == 0) {
        d_signal.setZero(d_pulses.cells);
        d_noises[index].add_gaussian(reinterpret_cast<float*>(d_signal.data()), 2 * d_signal.size(),
                                     M_SQRT1_2);
        return;
    }
    d_work->scatter(d_spectra[index], 1, d_noises[index]);
    d_work->backward();
    d_signal = d_work->values().head(d_pulses.cells);
}

bool interference::draw_pulses(size_t index, int64_t pulse)
{
    const interferer& other = d_interferers[index];
    const double rate = d_pulses.sample_rate;
    const double slope = other.bandwidth / other.duration;
    // The window opens so many seconds after our own pulse, and after the other radar's first.
    const double lag = d_timing.window_lag(pulse, pulse) / rate;
    const double opens = d_timing.transmit_time(pulse) + lag - other.start_time;
    const auto first = static_cast<int64_t>(std::max((opens - other.duration) * other.prf, 0.0));
    const auto last = static_cast<int64_t>(std::floor((opens + d_pulses.cells / rate) * other.prf));
    d_signal.setZero(d_pulses.cells);
    bool is_heard = false;
    for (int64_t sent = first; sent <= last; ++sent) {
        const double arrives = sent / other.prf - opens;
        const double phase = random_stream(d_seed, sent, random_use::interferer, index).uniform();
        const int end = samples_before((arrives + other.duration) * rate, d_pulses.cells);
        for (int n = samples_before(arrives * rate, d_pulses.cells); n < end; ++n) {
            const double time = n / rate - arrives;
            double frequency = other.offset_frequency + slope * (time - other.duration / 2);
            double cycles =
                phase + other.offset_frequency * time + sweep_cycles(slope, other.duration, time);
            if (d_fmcw) { // the beat is our own sweep times the conjugate of what arrives
                const double into_sweep = lag + n / rate;
                frequency = d_slope * (into_sweep - d_duration / 2) - frequency;
                cycles = sweep_cycles(d_slope, d_duration, into_sweep) - cycles;
            }
            if (frequency >= d_band.low && frequency <= d_band.high) {
                d_signal[n] = std::complex<float>(design::phasor(cycles));
                is_heard = true;
            }
        }
    }
    return is_heard;
}

Eigen::RowVectorXcf interference::gains(double azimuth_deg, double elevation_deg, double level_db,
                                        int64_t pulse) const
{
    pointing looks = d_looks;
    looks.azimuth_deg +=
        d_beams->sweep_deg_s() * (d_timing.transmit_time(pulse) - d_pulses.mid_time_s(d_cpi));
    const offsets off = offsets_of({0.0, 0.0, azimuth_deg, elevation_deg}, looks);
    const double one_way_db = d_beams->gain_db(off) / 2;
    const Eigen::RowVectorXcf heard = (d_beams->channel_gains(off) * d_noise_amplitude *
                                       std::pow(10.0, (level_db + one_way_db) / 20))
                                          .cast<std::complex<float>>();
    return d_fmcw ? heard.conjugate() : heard;
}

} // namespace gr::gpuradar::simulation
