// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/ddc_design.h"

#include "design/checks.h"
#include "design/filters.h"
#include "design/real_samples.h"
#include "engine/tables.h"

#include <numeric>

namespace gr::gpuradar {

real_taps ddc_filter(const layout& input, double if_frequency, int decimation, double bandwidth,
                     const real_taps& taps)
{
    check_finite("if_frequency", if_frequency);
    check_range("decimation", decimation, 1, 1 << 16);
    if (taps.empty())
        return design::ddc_low_pass(input.sample_rate, if_frequency, decimation, bandwidth,
                                    is_real(input));
    check_range("the number of taps", check_taps("taps", taps).size(), 1, 1 << 22);
    require(taps.size() % 2 == 1,
            "taps has {} values, but must have an odd number, so that range isn't offset",
            taps.size());
    const double gain = std::accumulate(taps.begin(), taps.end(), 0.0);
    require(std::abs(gain) > 1e-12, "taps sum to {}, but must be a low-pass filter's", gain);
    real_taps scaled = taps;
    for (double& tap : scaled)
        tap /= gain;
    return scaled;
}

engine::ddc_spec ddc_spec_for(const layout& input, double if_frequency, int decimation,
                              real_taps filter)
{
    // Engines correlate. A real tone has half of its amplitude in the image.
    std::reverse(filter.begin(), filter.end());
    for (double& tap : filter)
        tap *= is_real(input) ? 2 : 1;
    const engine::oscillator mixer{design::phase_step(if_frequency, input.sample_rate),
                                   0,
                                   0,
                                   false,
                                   {input.sample_rate, input.prf, input.window_delay}};
    return {input, engine::parts_of(input.cells, decimation), 0, decimation, std::move(filter),
            mixer};
}

} // namespace gr::gpuradar
