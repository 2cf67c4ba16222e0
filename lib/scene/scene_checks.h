// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/real_samples.h"

#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar::simulation {

enum class receiver_kind { same, monopulse, array };
enum class distribution_kind { rayleigh, k, weibull };

receiver_kind receiver_of(const scene& shown);
//! Of the scene's clutter number \p index.
distribution_kind distribution_of(const clutter& patch, size_t index);
//! Whether it has a texture. Weibull's distribution of shape 2 is Rayleigh's.
bool is_spiky(const clutter& patch, size_t index);
//! The degrees clockwise from the first azimuth to the second. A whole turn apart is 360.
double sector_width_deg(const std::array<double, 2>& sector);

//! Throws std::invalid_argument unless the radar can be shown this scene.
void check_scene(const layout& pulses, const waveform& pulse, const scene& shown);

} // namespace gr::gpuradar::simulation
