// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/real_samples.h"

#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar::simulation {

enum class receiver_kind { same, monopulse, array };
enum class distribution_kind { rayleigh, k, weibull };

//! Frequencies at baseband, in Hz.
struct band {
    double low;
    double high;

    double width() const { return high - low; }
};

//! What the receiver passes: the rate behind any DDC, as far as real samples can hold it. In FMCW
//! that is the side of 0 Hz on which the beats lie.
band received_band(const layout& pulses, const waveform& pulse, const scene& shown);

receiver_kind receiver_of(const scene& shown);
//! Of the scene's clutter number \p index.
distribution_kind distribution_of(const clutter& patch, size_t index);
//! Whether it has a texture. Weibull's distribution of shape 2 is Rayleigh's.
bool is_spiky(const clutter& patch, size_t index);
//! The degrees clockwise from the first azimuth to the second. A whole turn apart is 360.
double sector_width_deg(const std::array<double, 2>& sector);

//! Throws std::invalid_argument unless the direction and the level of jammer \p index are valid.
void check_aim(const jammer& one, size_t index);
//! Throws std::invalid_argument unless the radar can be shown this scene.
void check_scene(const layout& pulses, const waveform& pulse, const scene& shown);

} // namespace gr::gpuradar::simulation
