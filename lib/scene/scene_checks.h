// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar::simulation {

enum class receiver_kind { same, monopulse, array };

receiver_kind receiver_of(const scene& shown);

inline bool is_real(const layout& pulses)
{
    return pulses.type == sample_type::float32 || pulses.type == sample_type::int16;
}

//! Throws std::invalid_argument unless the radar can be shown this scene.
void check_scene(const layout& pulses, const waveform& pulse, const scene& shown);

} // namespace gr::gpuradar::simulation
