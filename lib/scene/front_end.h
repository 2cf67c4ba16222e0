// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/tables.h"
#include "scene/timing.h"

#include <gnuradio/gpuradar/scene.h>

namespace gr::gpuradar::simulation {

//! What lies between baseband echoes and the converter: the IF oscillator and the noise.
class front_end
{
public:
    front_end(const layout& pulses, const scene& shown);

    //! The noise's, at baseband behind a matched filter of unit energy.
    double matched_noise_amplitude() const;
    //! Of each part of a sample; none if there is no noise.
    std::optional<float> noise_deviation() const;

    //! Through a window, from a phase of 0. Empty at baseband.
    engine::complex_floats oscillator() const;
    //! The oscillator as the window of \p pulse opens.
    std::complex<double> turn(uint64_t pulse) const;

private:
    layout d_pulses;
    timing d_timing;
    bool d_real, d_noisy, d_continuous_phase;
    double d_noise_amplitude;
    double d_if_frequency;
};

} // namespace gr::gpuradar::simulation
