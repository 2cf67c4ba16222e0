// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/beam_pattern.h"
#include "scene/echo_model.h"

namespace gr::gpuradar::simulation {

//! One patch of clutter. A narrow spectrum has few degrees of freedom in a CPI, so a few range
//! profiles are drawn, and every pulse is a weighted sum of them.
class clutter_field
{
public:
    //! \p noise_amplitude is the noise's behind a matched filter of unit energy.
    clutter_field(const layout& pulses, const clutter& patch, bool fmcw, double noise_amplitude,
                  const beam_pattern& beams, echo_model& echoes);

    //! Draws the next CPI's profiles into \p plan.
    void draw(echo_model& echoes, random_stream random, scene_plan& plan);
    //! Adds their mixture in a window that opens \p jitter samples late.
    void add(int row, int jitter, scene_plan& plan) const;

private:
    double d_doppler; // cycles a pulse
    Eigen::VectorXf d_amplitudes;
    Eigen::MatrixXf d_channel_weights; // source × channel
    Eigen::MatrixXf d_pulse_weights;   // profile × pulse
    size_t d_length;                   // of a profile
    size_t d_first = 0;                // in the plan's profiles
};

} // namespace gr::gpuradar::simulation
