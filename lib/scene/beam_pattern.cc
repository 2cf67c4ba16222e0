// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/beam_pattern.h"

#include "dsp/fourier.h"

namespace gr::gpuradar::simulation {

namespace {

double or_zero(double angle) { return std::isnan(angle) ? 0.0 : angle; }

} // namespace

beam_pattern::beam_pattern(const layout& pulses, const scene& shown, const antenna& mount)
    : d_pulses(pulses), d_mount(mount),
      d_sweep_deg_s(shown.moving_beam ? mount.rpm() * 360 / 60 : 0.0), d_kind(receiver_of(shown)),
      d_channels(pulses.channels), d_slopes{shown.azimuth_slope, shown.elevation_slope},
      d_spacing_wavelengths(shown.spacing * pulses.carrier_frequency / pulses.wave_speed)
{
    if (shown.beamwidth_deg)
        d_spread_deg = *shown.beamwidth_deg / (4 * std::sqrt(M_LN2));
    if (d_kind != receiver_kind::array)
        return;
    const double wavelength = pulses.wave_speed / pulses.carrier_frequency;
    for (const auto& [across, up] : shown.places)
        d_places.push_back(
            {(across - shown.places[0][0]) / wavelength, (up - shown.places[0][1]) / wavelength});
    const auto [left, right] = std::minmax_element(d_places.begin(), d_places.end());
    d_aperture = d_places.empty() ? d_spacing_wavelengths * d_channels : (*right)[0] - (*left)[0];
}

pointing beam_pattern::looks(uint64_t cpi) const
{
    const pointing given = d_mount.at(d_pulses, cpi);
    return {or_zero(given.azimuth_deg), or_zero(given.elevation_deg), given.position};
}

double beam_pattern::sweep_width_hz() const
{
    return d_spread_deg ? std::abs(d_sweep_deg_s) / (2 * *d_spread_deg) / design::two_pi : 0.0;
}

double beam_pattern::gain_db(const offsets& off) const
{
    if (!d_spread_deg)
        return 0.0;
    return -5 / M_LN10 * std::pow(std::hypot(off.azimuth, off.elevation) / *d_spread_deg, 2);
}

Eigen::RowVectorXcd beam_pattern::channel_gains(const offsets& off) const
{
    const double step = d_spacing_wavelengths * std::sin(off.azimuth * radians_per_degree);
    const double rightward =
        std::sin(off.azimuth * radians_per_degree) * std::cos(off.elevation * radians_per_degree);
    const double upward = std::sin(off.elevation * radians_per_degree);
    Eigen::RowVectorXcd gains = Eigen::RowVectorXcd::Ones(d_channels);
    for (int channel = 1; channel < d_channels; ++channel) {
        if (d_kind == receiver_kind::monopulse)
            gains[channel] =
                d_slopes.at(channel - 1) * (channel == 1 ? off.azimuth : off.elevation);
        else if (!d_places.empty())
            gains[channel] =
                design::phasor(d_places[channel][0] * rightward + d_places[channel][1] * upward);
        else if (d_kind == receiver_kind::array)
            gains[channel] = design::phasor(channel * step);
    }
    return gains;
}

double beam_pattern::clutter_covariance(int first, int second) const
{
    if (d_kind == receiver_kind::monopulse) {
        // Where no beamwidth is given, a slope of 1.6 per beamwidth is usual, and gives this.
        constexpr double usual_ratio = 0.5;
        if (first != second || first == 0)
            return first == second ? 1.0 : 0.0;
        return std::pow(d_spread_deg ? *d_spread_deg * d_slopes.at(first - 1) : usual_ratio, 2);
    }
    if (d_kind == receiver_kind::same || first == second)
        return 1.0;
    const double radians = d_places.empty()
                               ? design::two_pi * d_spacing_wavelengths * (first - second)
                               : design::two_pi * (d_places[first][0] - d_places[second][0]);
    if (!d_spread_deg)
        return sinc(radians);
    return std::exp(-std::pow(radians * *d_spread_deg * radians_per_degree, 2) / 2);
}

std::vector<beam_pattern::ray>
beam_pattern::rays(const std::optional<std::array<double, 2>>& sector, double azimuth_deg,
                   double travel) const
{
    if (sector)
        return rays_in(*sector, azimuth_deg, travel);
    if (d_spread_deg)
        return rays_in({-180, 180}, 0.0, travel);
    std::vector<ray> ahead = rays_in({-90, 90}, 0.0, travel);
    for (ray& each : ahead) // uniform in the sine of the angle
        each.share *= M_PI / 2 * std::cos(each.azimuth * radians_per_degree);
    return ahead;
}

std::vector<beam_pattern::ray> beam_pattern::rays_in(const std::array<double, 2>& sector,
                                                     double azimuth_deg, double travel) const
{
    // Beyond eight deviations lies 1e-15 of a beam. An array needs several rays in each lobe.
    const double reach = d_spread_deg ? std::min(8 * *d_spread_deg, 180.0) : 180.0;
    const double aperture = d_aperture + travel;
    const double width = sector_width_deg(sector);
    const double whole = d_spread_deg ? *d_spread_deg * std::sqrt(design::two_pi) *
                                            std::erf(180 / *d_spread_deg / M_SQRT2)
                                      : width;
    const double start = std::remainder(sector[0] - azimuth_deg, 360.0);
    std::vector<ray> rays;
    for (const double first : {start, start - 360}) {
        const double from = std::max(first, -reach);
        const double span = std::min(first + width, reach) - from;
        const int count = span > 0 ? 256 + static_cast<int>(std::min(aperture * span / 8, 1e5)) : 0;
        for (int n = 0; n < count; ++n) {
            const double azimuth = from + (n + 0.5) * span / count;
            const double gain = std::pow(10.0, gain_db({azimuth, 0.0}) / 10);
            rays.push_back({azimuth, gain * span / count / whole});
        }
    }
    return rays;
}

Eigen::MatrixXcd beam_pattern::sector_covariance(const std::array<double, 2>& sector,
                                                 double azimuth_deg) const
{
    if (!d_places.empty()) {
        Eigen::MatrixXcd all = Eigen::MatrixXcd::Zero(d_channels, d_channels);
        for (const auto [azimuth, share] : rays_in(sector, azimuth_deg, 0.0)) {
            const Eigen::RowVectorXcd gains = channel_gains({azimuth, 0.0});
            all.noalias() += gains.transpose() * (share * gains.conjugate());
        }
        return all;
    }
    Eigen::RowVectorXcd with_first = Eigen::RowVectorXcd::Zero(d_channels);
    double squared_angle = 0.0;
    for (const auto [azimuth, share] : rays_in(sector, azimuth_deg, 0.0)) {
        with_first += share * channel_gains({azimuth, 0.0});
        squared_angle += share * azimuth * azimuth;
    }
    // A uniform line's covariance depends only on how far apart two elements are.
    Eigen::MatrixXcd all(d_channels, d_channels);
    for (int first = 0; first < d_channels; ++first)
        for (int second = 0; second <= first; ++second) {
            all(second, first) = std::conj(with_first[first - second]);
            all(first, second) = with_first[first - second];
        }
    if (d_kind == receiver_kind::monopulse) {
        all(1, 1) = squared_angle * d_slopes[0] * d_slopes[0];
        if (d_channels == 3) {
            all(1, 2) = all(2, 1) = 0.0;
            all(2, 2) *= clutter_covariance(2, 2);
        }
    }
    return all;
}

} // namespace gr::gpuradar::simulation
