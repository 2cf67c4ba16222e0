// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/beam_pattern.h"

#include "dsp/fourier.h"

namespace gr::gpuradar::simulation {

namespace {

constexpr double radians_per_degree = M_PI / 180;

// Azimuth and elevation, in degrees.
std::array<double, 2> offsets(const target& seen, const pointing& looks)
{
    const auto known = [](double angle) { return std::isnan(angle) ? 0.0 : angle; };
    return {std::remainder(seen.azimuth_deg - known(looks.azimuth_deg), 360.0),
            seen.elevation_deg - known(looks.elevation_deg)};
}

} // namespace

beam_pattern::beam_pattern(const layout& pulses, const scene& shown)
    : d_kind(receiver_of(shown)),
      d_channels(pulses.channels), d_slopes{shown.azimuth_slope, shown.elevation_slope},
      d_spacing_wavelengths(shown.spacing * pulses.carrier_frequency / pulses.wave_speed)
{
    if (shown.beamwidth_deg)
        d_spread_deg = *shown.beamwidth_deg / (4 * std::sqrt(M_LN2));
}

double beam_pattern::gain_db(const target& seen, const pointing& looks) const
{
    if (!d_spread_deg)
        return 0.0;
    const auto [azimuth, elevation] = offsets(seen, looks);
    return -5 / M_LN10 * std::pow(std::hypot(azimuth, elevation) / *d_spread_deg, 2);
}

Eigen::RowVectorXcf beam_pattern::channel_gains(const target& seen, const pointing& looks) const
{
    const auto off = offsets(seen, looks);
    const double step = d_spacing_wavelengths * std::sin(off[0] * radians_per_degree);
    Eigen::RowVectorXcf gains = Eigen::RowVectorXcf::Ones(d_channels);
    for (int channel = 1; channel < d_channels; ++channel) {
        if (d_kind == receiver_kind::monopulse)
            gains[channel] = static_cast<float>(d_slopes.at(channel - 1) * off.at(channel - 1));
        else if (d_kind == receiver_kind::array)
            gains[channel] = std::complex<float>(design::phasor(channel * step));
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
    const double radians = design::two_pi * d_spacing_wavelengths * (first - second);
    if (!d_spread_deg)
        return std::sin(radians) / radians;
    return std::exp(-std::pow(radians * *d_spread_deg * radians_per_degree, 2) / 2);
}

} // namespace gr::gpuradar::simulation
