// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar {

//! The beams that a beamformer's arguments ask for, which are also an adaptive one's quiescent
//! beams.
struct fixed_beams {
    fixed_beams(const layout& input, double spacing, const std::vector<double>& angles_deg,
                const std::string& window, double sidelobe_db, std::vector<complex_taps> given);

    std::vector<complex_taps> weights; //!< a row for each beam
    layout output;
};

//! Refuses weights for a setter unless they have this shape.
void check_new_weights(const std::vector<complex_taps>& weights, int channels, int beams);

} // namespace gr::gpuradar
