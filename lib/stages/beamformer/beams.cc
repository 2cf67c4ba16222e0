// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/beamformer/beams.h"

#include "core/checks.h"
#include "dsp/fourier.h"
#include "dsp/windows.h"

namespace gr::gpuradar::design {

std::vector<complex_taps> line_array_weights(int channels, double spacing_wavelengths,
                                             const std::vector<double>& angles_deg,
                                             const std::string& window, double sidelobe_db)
{
    check_range("channels", channels, 1, limits::channels);
    check_positive("spacing, in wavelengths,", spacing_wavelengths);
    check_range("the length of angles_deg", angles_deg.size(), 1, limits::channels);
    const real_taps taper = design::window(window, channels, sidelobe_db);
    std::vector<complex_taps> weights;
    for (const double angle : angles_deg) {
        check_range("angles_deg", angle, -90, 90);
        const double step = spacing_wavelengths * std::sin(angle * M_PI / 180);
        complex_taps& beam = weights.emplace_back(channels);
        for (int n = 0; n < channels; ++n)
            beam[n] = taper[n] * phasor(n * step);
    }
    return weights;
}

} // namespace gr::gpuradar::design
