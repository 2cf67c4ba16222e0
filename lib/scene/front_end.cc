// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/front_end.h"

#include "scene/scene_checks.h"
#include "scene/workspace.h"

namespace gr::gpuradar::simulation {

front_end::front_end(const layout& pulses, const scene& shown)
    : d_pulses(pulses), d_timing(pulses), d_real(is_real(pulses)),
      d_noisy(shown.noise_db.has_value()), d_continuous_phase(shown.continuous_phase),
      d_noise_amplitude(std::pow(10.0, shown.noise_db.value_or(*scene{}.noise_db) / 20)),
      d_if_frequency(shown.if_frequency)
{
}

// Taking the real part leaves half of an echo's amplitude in its band, and the DDC doubles both.
double front_end::matched_noise_amplitude() const { return (d_real ? 2 : 1) * d_noise_amplitude; }

std::optional<float> front_end::noise_deviation() const
{
    if (!d_noisy)
        return std::nullopt;
    return static_cast<float>(d_noise_amplitude * (d_real ? 1.0 : M_SQRT1_2));
}

engine::complex_floats front_end::oscillator() const
{
    if (d_if_frequency == 0.0)
        return {};
    Eigen::VectorXcf tone(d_pulses.cells);
    fill_tone(tone, 0.0, d_if_frequency / d_pulses.sample_rate);
    return {tone.data(), tone.data() + tone.size()};
}

std::complex<double> front_end::turn(uint64_t pulse) const
{
    if (d_if_frequency == 0.0 || !d_continuous_phase)
        return 1.0;
    return design::phasor(d_timing.oscillator_cycles(d_if_frequency, pulse));
}

} // namespace gr::gpuradar::simulation
