// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/front_end.h"

#include "scene/scene_checks.h"
#include "scene/workspace.h"

#include <algorithm>

namespace gr::gpuradar::simulation {

front_end::front_end(const layout& pulses, const scene& shown)
    : d_timing(pulses), d_real(is_real(pulses)),
      d_integer(pulses.type == sample_type::int16 || pulses.type == sample_type::complex_int16),
      d_noisy(shown.noise_db.has_value()), d_continuous_phase(shown.continuous_phase),
      d_noise_amplitude(std::pow(10.0, shown.noise_db.value_or(*scene{}.noise_db) / 20)),
      d_if_frequency(shown.if_frequency), d_oscillator(pulses.cells)
{
    fill_tone(d_oscillator, 0.0, d_if_frequency / pulses.sample_rate);
}

// Taking the real part leaves half of an echo's amplitude in its band, and the DDC doubles both.
double front_end::matched_noise_amplitude() const { return (d_real ? 2 : 1) * d_noise_amplitude; }

void front_end::write(Eigen::MatrixXcf& window, uint64_t pulse, int row, random_stream& noise,
                      const std::vector<void*>& channels)
{
    if (d_if_frequency != 0.0) {
        const double cycles =
            d_continuous_phase ? d_timing.oscillator_cycles(d_if_frequency, pulse) : 0.0;
        d_turned = d_oscillator * std::complex<float>(design::phasor(cycles));
        window.array().colwise() *= d_turned.array();
    }
    const size_t count = window.rows() * (d_real ? 1 : 2);
    const auto deviation = static_cast<float>(d_noise_amplitude * (d_real ? 1.0 : M_SQRT1_2));
    for (int channel = 0; channel < window.cols(); ++channel) {
        if (d_real)
            d_real_row = window.col(channel).real();
        float* values = d_real ? d_real_row.data() : reinterpret_cast<float*>(&window(0, channel));
        if (d_noisy)
            noise.add_gaussian(values, count, deviation);
        store(values, count, row, channels[channel]);
    }
}

void front_end::store(const float* values, size_t count, int row, void* channel) const
{
    if (!d_integer) {
        std::copy_n(values, count, static_cast<float*>(channel) + row * count);
        return;
    }
    constexpr int full_scale = 1 << 15;
    int16_t* out = static_cast<int16_t*>(channel) + row * count;
    for (size_t n = 0; n < count; ++n) {
        // Truncating a positive number rounds it without a library call for each sample.
        const double raised = (values[n] + 1.0) * full_scale + 0.5;
        out[n] = static_cast<int16_t>(
            static_cast<int>(std::clamp(raised, 0.0, 2.0 * full_scale - 1)) - full_scale);
    }
}

} // namespace gr::gpuradar::simulation
