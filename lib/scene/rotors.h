// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/random.h"

#include <gnuradio/gpuradar/scene.h>

namespace gr::gpuradar::simulation {

//! The echo of a target's level rotors. Each blade is a thin, even line from the hub to the tip.
class rotors
{
public:
    //! \p random gives each rotor its angle at time 0, and the phase of its hub.
    rotors(const target& seen, double wavelength_m, random_stream random);

    //! Over the body's rms amplitude.
    std::complex<double> echo(double time_s, double elevation_deg) const;

private:
    struct rotor {
        double rps;
        double first_turns;
        std::complex<double> gain;
    };

    //! Of one rotor's blades. A blade that points at the radar has \p depth radians at its middle.
    std::complex<double> blades_at(double turns, double depth) const;

    int d_blades;
    double d_depth; // seen from the side
    std::vector<rotor> d_rotors;
};

} // namespace gr::gpuradar::simulation
