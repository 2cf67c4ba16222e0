// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/clutter_field.h"

#include "dsp/fourier.h"
#include "scene/low_rank.h"
#include "scene/workspace.h"

#include <utility>

namespace gr::gpuradar::simulation {

clutter_field::clutter_field(const layout& pulses, const scene& shown, size_t index,
                             double noise_amplitude, const beam_pattern& beams,
                             const echo_model& echoes)
    : d_beams(&beams), d_seed(shown.seed), d_index(index), d_fmcw(shown.fmcw),
      d_ground(pulses, shown, index, echoes), d_length(profile_length(pulses.cells))
{
    const clutter& patch = shown.clutters[index];
    d_doppler = (d_fmcw ? -1 : 1) * doppler_of(pulses, patch.range_rate_mps) / pulses.prf;
    d_level = static_cast<float>(noise_amplitude * std::pow(10.0, patch.cnr_db / 20));
    d_sector = patch.azimuth_deg;

    const double width_hz = std::hypot(doppler_of(pulses, patch.width_mps), beams.sweep_width_hz());
    const double width = design::two_pi * width_hz / pulses.prf;
    if (shown.platform_speed_mps > 0) {
        d_ridge.emplace(pulses, shown, patch, width, beams);
        return;
    }
    for (const ground::layer& part : d_ground.layers()) {
        const auto covariance = [&](int first, int second) {
            const bool both = part.heard[first] && part.heard[second];
            return both ? std::exp(-std::pow(width * (first - second), 2) / 2) : 0.0;
        };
        d_pulse_weights.emplace_back(
            low_rank_factor<double>(pulses.rows, covariance).cast<float>());
    }
    if (!d_sector)
        d_channel_weights = low_rank_factor<double>(pulses.channels, [&](int first, int second) {
                                return beams.clutter_covariance(first, second);
                            }).cast<std::complex<float>>();
}

void clutter_field::face(double azimuth_deg)
{
    if (d_ridge)
        return d_ridge->face(azimuth_deg);
    if (!d_sector || std::exchange(d_faced_deg, azimuth_deg) == azimuth_deg)
        return;
    const Eigen::MatrixXcd all = d_beams->sector_covariance(*d_sector, azimuth_deg);
    const auto covariance = [&](int first, int second) {
        return d_fmcw ? all(second, first) : all(first, second); // a beat has the echo's conjugate
    };
    d_channel_weights =
        low_rank_factor<std::complex<double>>(static_cast<int>(all.rows()), covariance)
            .cast<std::complex<float>>();
}

void clutter_field::draw(uint64_t cpi, double time_s, echo_model& echoes, scene_plan& plan)
{
    const double azimuth_deg = d_beams->looks(cpi).azimuth_deg;
    face(azimuth_deg);
    d_firsts.clear();
    if ((d_ridge ? d_ridge->sources() : d_channel_weights.rows()) == 0)
        return;
    random_stream random(d_seed, cpi, random_use::clutter, d_index);
    for (size_t part = 0; part < d_ground.layers().size(); ++part) {
        d_firsts.push_back(plan.profiles.size());
        const Eigen::VectorXf amplitudes =
            d_ground.amplitudes(d_ground.layers()[part], azimuth_deg, time_s) * d_level;
        if (d_ridge)
            d_ridge->draw(amplitudes, echoes, random, plan);
        else
            draw_profiles(amplitudes, d_pulse_weights[part].rows(), echoes, random, plan);
    }
}

void clutter_field::draw_profiles(const Eigen::VectorXf& amplitudes, Eigen::Index profiles,
                                  echo_model& echoes, random_stream& random, scene_plan& plan) const
{
    const size_t first = plan.profiles.size();
    plan.profiles.resize(first + d_length * profiles * d_channel_weights.cols());
    for (int profile = 0; profile < profiles; ++profile)
        for (int source = 0; source < d_channel_weights.rows(); ++source) {
            Eigen::VectorXcf drawn = echoes.draw_clutter(amplitudes, random);
            for (int channel = 0; channel < d_channel_weights.cols(); ++channel) {
                auto* sum = &plan.profiles[first + d_length * (channel * profiles + profile)];
                const std::complex<float> weight = d_channel_weights(source, channel);
                if (weight.imag() == 0.0F)
                    parts_of(sum, drawn.size()) +=
                        weight.real() * parts_of(drawn.data(), drawn.size());
                else
                    Eigen::VectorXcf::Map(sum, drawn.size()) += weight * drawn;
            }
        }
}

void clutter_field::add(int row, int jitter, scene_plan& plan) const
{
    for (size_t part = 0; part < d_firsts.size(); ++part) {
        if (!d_ground.layers()[part].heard[row])
            continue;
        if (d_ridge) {
            plan.add_profile(d_firsts[part] + d_ridge->place_of(row) + (1 + jitter));
            continue;
        }
        const auto weights = d_pulse_weights[part].col(row);
        plan.mixtures.push_back({static_cast<int>(weights.size()), d_firsts[part] + (1 + jitter),
                                 plan.weights.size(),
                                 plan.add_factor(design::phasor(d_doppler * row))});
        plan.weights.insert(plan.weights.end(), weights.data(), weights.data() + weights.size());
    }
}

} // namespace gr::gpuradar::simulation
