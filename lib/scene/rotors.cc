// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/rotors.h"

#include "dsp/fourier.h"
#include "scene/flight.h"

namespace gr::gpuradar::simulation {

rotors::rotors(const target& seen, double wavelength_m, random_stream random)
    : d_blades(seen.blades), d_depth(design::two_pi * seen.blade_length_m / wavelength_m)
{
    // The echo repeats with each blade. This many angles are more than its power has harmonics, so
    // their mean is exact.
    const int angles = static_cast<int>(5 * d_depth / d_blades) + 32;
    double power = 0.0;
    for (int n = 0; n < angles; ++n)
        power += std::norm(blades_at(1.0 * n / angles / d_blades, d_depth)) / angles;
    const double amplitude =
        std::pow(10.0, seen.blades_db / 20) / std::sqrt(power * seen.rotor_rps.size());
    for (const double rps : seen.rotor_rps)
        d_rotors.push_back({rps, random.uniform(), amplitude * design::phasor(random.uniform())});
}

std::complex<double> rotors::echo(double time_s, double elevation_deg) const
{
    const double depth = d_depth * std::cos(elevation_deg * radians_per_degree);
    std::complex<double> sum;
    for (const rotor& each : d_rotors)
        sum += each.gain * blades_at(each.first_turns + each.rps * time_s, depth);
    return sum;
}

std::complex<double> rotors::blades_at(double turns, double depth) const
{
    std::complex<double> sum;
    for (int blade = 0; blade < d_blades; ++blade) {
        const double middle = depth * design::phasor(turns + 1.0 * blade / d_blades).real();
        sum += sinc(middle) * std::polar(1.0, middle);
    }
    return sum;
}

} // namespace gr::gpuradar::simulation
