// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/real_samples.h"

#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar::simulation {

enum class receiver_kind { same, monopulse, array };

receiver_kind receiver_of(const scene& shown);

//! Throws std::invalid_argument unless the radar can be shown this scene.
void check_scene(const layout& pulses, const waveform& pulse, const scene& shown);

} // namespace gr::gpuradar::simulation
