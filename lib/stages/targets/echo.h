// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>

#include <cmath>
#include <memory>

namespace gr::gpuradar::targets {

//! The target former's arguments. Those that are 0 aren't known, or are off.
struct settings {
    antenna pointing;
    double beamwidth_deg;
    double max_range_m;
    double max_speed_mps;
    int agree;
    bool excuses_blind; //!< whether a PRF that is blind to an object's speed needn't agree
    int min_plots;
    double size_m;
};

//! Two measurements are of one thing if they differ by at most so many standard deviations.
inline constexpr double gate_sigmas = 3.5;

//! What one object gives in one CPI: its plot, or the plots of several beams. Range and rate are
//! folded.
struct echo {
    double time_s;
    double range_m, range_sigma_m;
    double rate_mps, rate_sigma_mps;
    double blind_mps;   //!< the step between the rates that look alike
    double coupling_s;  //!< what a fold of the rate adds to the range, in m for each m/s
    double azimuth_deg; //!< NaN if unknown, as is the elevation
    double elevation_deg;
    double power, power_db;
    double snr; //!< as a ratio
    uint32_t plots;
    bool has_rate;
    bool measured; //!< whether the azimuth is the object's own, and not just the beam's
    std::shared_ptr<const std::vector<float>> evidence; //!< its plot's; null without classes
};

//! But for rounding, std::remainder(), which is far slower.
inline double folded(double value, double period)
{
    return 2 * std::abs(value) <= period ? value : value - period * std::rint(value / period);
}

//! From \p from to \p to the shorter way round; 0 if either is unknown.
inline double turn_deg(double from, double to)
{
    return std::isnan(to - from) ? 0.0 : folded(to - from, 360.0);
}

inline double squared(double value) { return value * value; }

//! std::hypot() without its slow care for overflow.
inline double length_of(double x, double y) { return std::sqrt(x * x + y * y); }

} // namespace gr::gpuradar::targets
