// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/beam_pattern.h"
#include "scene/echo_model.h"

namespace gr::gpuradar::simulation {

//! A patch of clutter as a moving array sees it: each direction has a Doppler of its own. Its
//! covariance over pulses and channels has a low rank, so that many range profiles are drawn, and
//! each channel of each pulse is a weighted sum of them.
class ridge
{
public:
    //! \p width is the standard deviation of the clutter's own spectrum, in radians a pulse.
    ridge(const layout& pulses, const scene& shown, const clutter& patch, double width,
          const beam_pattern& beams);

    //! Sets the weights for an antenna that points at \p azimuth_deg.
    void face(double azimuth_deg);
    //! The profiles that a CPI needs; 0 if the beam is off the clutter's sector.
    Eigen::Index sources() const { return d_weights.rows(); }
    //! Draws a CPI of scatterers with \p amplitudes, and appends it to the plan's profiles.
    void draw(const Eigen::VectorXf& amplitudes, echo_model& echoes, random_stream& random,
              scene_plan& plan) const;
    //! Where the profiles of \p row begin, among those that draw() appends.
    size_t place_of(int row) const
    {
        return profile_length(d_pulses.cells) * d_pulses.channels * row;
    }

private:
    //! Between the channels of two pulses, for each number of pulses that the first is later by.
    std::vector<Eigen::MatrixXcd> covariances(double azimuth_deg) const;

    layout d_pulses;
    const beam_pattern* d_beams;
    bool d_fmcw;
    double d_ahead; // cycles a pulse: the Doppler of ground that is straight ahead
    double d_drift; // cycles a pulse: that of the clutter's own range rate
    double d_width;
    std::optional<double> d_heading_deg;
    std::optional<std::array<double, 2>> d_sector;
    std::optional<double> d_faced_deg;
    Eigen::MatrixXcf d_weights; // source × (pulse, channel)
};

} // namespace gr::gpuradar::simulation
