// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/clutter_field.h"

#include "core/checks.h"
#include "dsp/fourier.h"
#include "scene/workspace.h"

#include <functional>

namespace gr::gpuradar::simulation {

namespace {

// F with FᵀF equal to the covariance, in as few rows as that takes: Cholesky's with pivoting, which
// unlike a library's stops at the rank and never forms the matrix of pulses × pulses.
Eigen::MatrixXf low_rank_factor(int size, const std::function<double(int, int)>& covariance)
{
    constexpr double negligible = 1e-13;
    constexpr int64_t most_work = int64_t{1} << 32;
    Eigen::VectorXd left(size);
    for (int n = 0; n < size; ++n)
        left[n] = covariance(n, n);
    std::vector<Eigen::VectorXd> rows;
    for (int pivot = 0; left.maxCoeff(&pivot) > negligible;) {
        require(static_cast<int64_t>(rows.size() * rows.size()) * size < most_work,
                "the clutter's spectrum is too wide to simulate over {} pulses; lower width_mps or "
                "pulses_per_cpi",
                size);
        Eigen::VectorXd row(size);
        for (int n = 0; n < size; ++n)
            row[n] = covariance(pivot, n);
        for (const Eigen::VectorXd& earlier : rows)
            row -= earlier[pivot] * earlier;
        row /= std::sqrt(left[pivot]);
        left -= row.cwiseAbs2();
        left[pivot] = 0.0;
        rows.push_back(row);
    }
    Eigen::MatrixXf factor(rows.size(), size);
    for (int n = 0; n < factor.rows(); ++n)
        factor.row(n) = rows[n].cast<float>();
    return factor;
}

} // namespace

clutter_field::clutter_field(const layout& pulses, const clutter& patch, bool fmcw,
                             double noise_amplitude, const beam_pattern& beams, echo_model& echoes)
    : d_doppler((fmcw ? -1 : 1) * doppler_of(pulses, patch.range_rate_mps) / pulses.prf),
      d_amplitudes(echoes.plan_clutter(patch) *
                   static_cast<float>(noise_amplitude * std::pow(10.0, patch.cnr_db / 20))),
      d_length(profile_length(pulses.cells))
{
    const double width = design::two_pi * doppler_of(pulses, patch.width_mps) / pulses.prf;
    d_pulse_weights = low_rank_factor(pulses.rows, [width](int first, int second) {
        return std::exp(-std::pow(width * (first - second), 2) / 2);
    });
    d_channel_weights = low_rank_factor(pulses.channels, [&beams](int first, int second) {
        return beams.clutter_covariance(first, second);
    });
}

void clutter_field::draw(echo_model& echoes, random_stream random, scene_plan& plan)
{
    const Eigen::Index profiles = d_pulse_weights.rows();
    d_first = plan.profiles.size();
    plan.profiles.resize(d_first + d_length * profiles * d_channel_weights.cols());
    for (int profile = 0; profile < profiles; ++profile)
        for (int source = 0; source < d_channel_weights.rows(); ++source) {
            Eigen::VectorXcf drawn = echoes.draw_clutter(d_amplitudes, random);
            for (int channel = 0; channel < d_channel_weights.cols(); ++channel)
                parts_of(&plan.profiles[d_first + d_length * (channel * profiles + profile)],
                         drawn.size()) +=
                    d_channel_weights(source, channel) * parts_of(drawn.data(), drawn.size());
        }
}

void clutter_field::add(int row, int jitter, scene_plan& plan) const
{
    const auto weights = d_pulse_weights.col(row);
    plan.mixtures.push_back({static_cast<int>(weights.size()), d_first + (1 + jitter),
                             plan.weights.size(),
                             plan.add_factor(design::phasor(d_doppler * row))});
    plan.weights.insert(plan.weights.end(), weights.data(), weights.data() + weights.size());
}

} // namespace gr::gpuradar::simulation
