// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/tracker.h>

#include <Eigen/Core>

#include <cmath>

namespace gr::gpuradar::tracking {

constexpr double pi = 3.14159265358979323846;
constexpr double degree = pi / 180;

constexpr double squared(double value) { return value * value; }

//! A vector of east and north, turned a right angle clockwise.
inline Eigen::Vector2d to_right(const Eigen::Vector2d& vector) { return {vector.y(), -vector.x()}; }

//! The variance of a target's position across the beam, in m². It stays above 0 at the radar.
inline double across_variance(const tracker_settings& settings, double range)
{
    return (squared(range) + squared(settings.range_sigma_m)) *
           squared(settings.azimuth_sigma_deg * degree);
}

//! A target in the plane.
struct measurement {
    explicit measurement(const tracker_target& target)
        : time(target.time_s), range(target.range_m), rate(target.range_rate_mps),
          outward(std::sin(target.azimuth_deg * degree), std::cos(target.azimuth_deg * degree))
    {
    }

    bool has_rate() const { return !std::isnan(rate); }
    Eigen::Vector2d position() const { return range * outward; }

    double time, range, rate;
    Eigen::Vector2d outward; //!< the unit vector from the radar
};

} // namespace gr::gpuradar::tracking
