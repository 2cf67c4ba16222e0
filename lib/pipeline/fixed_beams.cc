// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipeline/fixed_beams.h"

#include "core/checks.h"
#include "dsp/fourier.h"
#include "dsp/windows.h"
#include "pipeline/arguments.h"

namespace gr::gpuradar {

fixed_beams::fixed_beams(const layout& input, double spacing, const std::vector<double>& angles_deg,
                         const std::string& window, double sidelobe_db,
                         std::vector<complex_taps> given)
    : weights(std::move(given)), output(input)
{
    output.beam_taper.clear();
    if (weights.empty()) {
        require(input.carrier_frequency > 0,
                "carrier_frequency is 0, but a line array's beams need it");
        output.beam_spacing =
            check_positive("spacing", spacing) * input.carrier_frequency / input.wave_speed;
        check_positive("spacing, in wavelengths,", output.beam_spacing);
        check_range("the length of angles_deg", angles_deg.size(), 1, limits::channels);
        output.beam_taper = design::window(window, input.channels, sidelobe_db);
        for (const double angle : angles_deg) {
            const double step = output.beam_spacing *
                                std::sin(check_range("angles_deg", angle, -90, 90) * M_PI / 180);
            complex_taps& beam = weights.emplace_back(input.channels);
            for (int n = 0; n < input.channels; ++n)
                beam[n] = output.beam_taper[n] * design::phasor(n * step);
        }
    }
    check_matrix("weights", weights, input.channels, limits::channels);
    require(angles_deg.empty() || angles_deg.size() == weights.size(),
            "angles_deg has {} values, but must have none or one for each of the {} beams",
            angles_deg.size(), weights.size());
    output.channels = output.searched = static_cast<int>(weights.size());
    output.beam_angles_deg = angles_deg;
}

void check_new_weights(const std::vector<complex_taps>& weights, int channels, int beams)
{
    check_matrix("weights", weights, channels, limits::channels);
    require(weights.size() == static_cast<size_t>(beams),
            "weights has {} rows, but must have {}, one for each output", weights.size(), beams);
}

} // namespace gr::gpuradar
