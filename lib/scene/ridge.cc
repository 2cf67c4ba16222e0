// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/ridge.h"

#include "dsp/fourier.h"
#include "scene/low_rank.h"

namespace gr::gpuradar::simulation {

ridge::ridge(const layout& pulses, const scene& shown, const clutter& patch, double width,
             const beam_pattern& beams)
    : d_pulses(pulses), d_beams(&beams), d_fmcw(shown.fmcw),
      d_ahead(doppler_of(pulses, -shown.platform_speed_mps) / pulses.prf),
      d_drift(doppler_of(pulses, patch.range_rate_mps) / pulses.prf), d_width(width),
      d_heading_deg(shown.platform_heading_deg), d_sector(patch.azimuth_deg)
{
    constexpr int64_t most_size = 1 << 14;
    constexpr double most_travel = 2000;
    check_range("channels × pulses_per_cpi, with platform_speed_mps,",
                int64_t{pulses.channels} * pulses.rows, 1, most_size);
    require(d_ahead * pulses.rows <= most_travel,
            "platform_speed_mps moves the radar {:.0f} wavelengths in a CPI, but the most is {}",
            d_ahead * pulses.rows / 2, most_travel / 2);
    face(beams.looks(pulses.share.cpi_first).azimuth_deg); // so that a refusal comes now
}

std::vector<Eigen::MatrixXcd> ridge::covariances(double azimuth_deg) const
{
    const auto rays = d_beams->rays(d_sector, azimuth_deg, d_ahead * d_pulses.rows);
    const auto count = static_cast<Eigen::Index>(rays.size());
    const double heading = d_heading_deg ? *d_heading_deg - azimuth_deg : 90.0;
    Eigen::MatrixXcd gains(count, d_pulses.channels);
    Eigen::VectorXcd turns(count);
    for (Eigen::Index n = 0; n < count; ++n) {
        const auto [azimuth, share] = rays[n];
        gains.row(n) = std::sqrt(share) * d_beams->channel_gains({azimuth, 0.0});
        turns[n] =
            design::phasor(d_drift + d_ahead * std::cos((azimuth - heading) * radians_per_degree));
    }
    std::vector<Eigen::MatrixXcd> by_lag;
    Eigen::MatrixXcd later = gains;
    for (int lag = 0; lag < d_pulses.rows; ++lag) {
        by_lag.emplace_back(later.transpose() * gains.conjugate());
        by_lag.back() *= std::exp(-std::pow(d_width * lag, 2) / 2);
        later.array().colwise() *= turns.array();
    }
    return by_lag;
}

void ridge::face(double azimuth_deg)
{
    const bool turns_with_antenna = !d_heading_deg && !d_sector;
    if (d_faced_deg && (turns_with_antenna || *d_faced_deg == azimuth_deg))
        return;
    const std::vector<Eigen::MatrixXcd> by_lag = covariances(azimuth_deg);
    const int channels = d_pulses.channels;
    const auto covariance = [&](int first, int second) {
        const int lag = first / channels - second / channels;
        return lag >= 0 ? by_lag[lag](first % channels, second % channels)
                        : std::conj(by_lag[-lag](second % channels, first % channels));
    };
    d_weights = low_rank_factor<std::complex<double>>(
                    channels * d_pulses.rows, covariance,
                    "channels × pulses; lower width_mps, platform_speed_mps")
                    .cast<std::complex<float>>();
    if (d_fmcw) // a beat has the echo's conjugate
        d_weights = d_weights.conjugate();
    d_faced_deg = azimuth_deg;
}

void ridge::draw(const Eigen::VectorXf& amplitudes, echo_model& echoes, random_stream& random,
                 scene_plan& plan) const
{
    const auto length = static_cast<Eigen::Index>(profile_length(d_pulses.cells));
    Eigen::MatrixXcf drawn(length, sources());
    for (Eigen::Index source = 0; source < sources(); ++source)
        drawn.col(source) = echoes.draw_clutter(amplitudes, random);
    const size_t first = plan.profiles.size();
    plan.profiles.resize(first + place_of(d_pulses.rows));
    Eigen::MatrixXcf::Map(&plan.profiles[first], length, d_weights.cols()).noalias() =
        drawn * d_weights;
}

} // namespace gr::gpuradar::simulation
