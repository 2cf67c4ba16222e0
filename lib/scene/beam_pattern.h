// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/scene_checks.h"

#include <gnuradio/gpuradar/antenna.h>

#include <Eigen/Core>

namespace gr::gpuradar::simulation {

//! How the receiver's channels see each direction.
class beam_pattern
{
public:
    beam_pattern(const layout& pulses, const scene& shown);

    //! Out and back, over that on boresight.
    double gain_db(const target& seen, const pointing& looks) const;
    //! Each channel's echo over channel 0's.
    Eigen::RowVectorXcf channel_gains(const target& seen, const pointing& looks) const;
    //! Between two channels, of clutter that fills the beam, over channel 0's power.
    double clutter_covariance(int first, int second) const;

private:
    receiver_kind d_kind;
    int d_channels;
    std::optional<double> d_spread_deg; // the two-way power pattern's standard deviation
    std::array<double, 2> d_slopes;
    double d_spacing_wavelengths;
};

} // namespace gr::gpuradar::simulation
