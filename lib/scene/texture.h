// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/scene_checks.h"

namespace gr::gpuradar::simulation {

//! The power of spiky clutter over its mean, in patches of range and azimuth. It is a function of
//! the seed, the place and the time alone. Gaussian speckle times its root is K or Weibull.
class texture
{
public:
    //! Of the scene's clutter number \p index. A patch is by default \p resolution_m long.
    texture(const scene& shown, size_t index, double resolution_m);

    double at(double range_m, double azimuth_deg, double time_s) const;

private:
    uint64_t d_seed;
    size_t d_index;
    distribution_kind d_kind;
    double d_shape;
    double d_length_m;
    double d_patches;  // in a circle
    double d_renewals; // in a second
    double d_weibull_mean;
};

} // namespace gr::gpuradar::simulation
