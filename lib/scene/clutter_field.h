// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/beam_pattern.h"
#include "scene/ground.h"
#include "scene/ridge.h"

namespace gr::gpuradar::simulation {

//! One patch of clutter. A narrow spectrum has few degrees of freedom in a CPI, so a few range
//! profiles are drawn, and every pulse is a weighted sum of them. From a moving platform, its
//! ridge draws it instead.
class clutter_field
{
public:
    //! Of the scene's clutter number \p index. \p noise_amplitude is the noise's behind a matched
    //! filter of unit energy.
    clutter_field(const layout& pulses, const scene& shown, size_t index, double noise_amplitude,
                  const beam_pattern& beams, const echo_model& echoes);

    //! Draws the profiles of \p cpi, whose middle is at \p time_s, into \p plan.
    void draw(uint64_t cpi, double time_s, echo_model& echoes, scene_plan& plan);
    //! Adds their mixtures in a window that opens \p jitter samples late.
    void add(int row, int jitter, scene_plan& plan) const;

private:
    //! Sets the channels' weights for what a beam at \p azimuth_deg sees of the sector.
    void face(double azimuth_deg);
    void draw_profiles(const Eigen::VectorXf& amplitudes, Eigen::Index profiles, echo_model& echoes,
                       random_stream& random, scene_plan& plan) const;

    const beam_pattern* d_beams;
    uint64_t d_seed;
    size_t d_index;
    bool d_fmcw;
    double d_doppler; // cycles a pulse
    float d_level;
    ground d_ground;
    std::optional<ridge> d_ridge;
    std::optional<std::array<double, 2>> d_sector;
    std::optional<double> d_faced_deg;
    Eigen::MatrixXcf d_channel_weights;           // source × channel
    std::vector<Eigen::MatrixXf> d_pulse_weights; // profile × pulse, for each layer
    size_t d_length;                              // of a profile
    std::vector<size_t> d_firsts; // each layer's place in the plan's profiles; none off the sector
};

} // namespace gr::gpuradar::simulation
