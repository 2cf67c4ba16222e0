// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/scene.h>

#include <cmath>

namespace gr::gpuradar::simulation {

inline constexpr double radians_per_degree = M_PI / 180;

inline double sinc(double radians) { return radians == 0.0 ? 1.0 : std::sin(radians) / radians; }

//! A target as the radar sees it at one moment.
struct sighting {
    double range_m;
    double range_rate_mps;
    double azimuth_deg;
    double elevation_deg;
};

//! A target in space at one moment. Level vectors are east + j·north.
struct location {
    std::complex<double> place_m;
    std::complex<double> velocity_mps;
    double height_m;
};

//! Whether a target is given in x and y, so that its angles and its range rate change.
inline bool flies(const target& seen) { return seen.east_m.has_value(); }

sighting sighting_at(const target& seen, double time_s);
location location_at(const target& seen, double time_s);
//! Whether their ranges, or their places on the ground, change alike from their own time_zero.
bool move_alike(const target& one, const target& other);

} // namespace gr::gpuradar::simulation
