// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/ddc/plan.h"

#include "core/checks.h"
#include "core/real_samples.h"
#include "device/function_engine.h"
#include "dsp/tables.h"
#include "stages/ddc/filters.h"

#include <numeric>

namespace gr::gpuradar {

namespace {

real_taps with_unit_gain(const real_taps& taps)
{
    check_range("the number of taps", check_taps("taps", taps).size(), 1, limits::given_ddc_taps);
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

} // namespace

ddc_band ddc_filter(const layout& input, double if_frequency, int decimation, double bandwidth,
                    const real_taps& taps, const std::string& sweep)
{
    check_finite("if_frequency", if_frequency);
    check_range("decimation", decimation, 1, limits::decimation);
    const auto direction = check_choice("sweep", sweep, {"none", "up", "down"});
    if (!taps.empty())
        return {with_unit_gain(taps), {}};
    if (direction == 0)
        return {design::ddc_low_pass(input.sample_rate, if_frequency, decimation, bandwidth,
                                     is_real(input)),
                {}};
    const bool stream = input.cells == 1;
    const design::beat_filter filter = design::ddc_beat_filter(
        input.sample_rate, if_frequency, decimation, bandwidth, is_real(input), direction == 1,
        stream ? INFINITY : input.cells / input.sample_rate);
    return {filter.taps, filter.span};
}

ddc_plan::ddc_plan(const layout& input, double if_frequency, int decimation, const ddc_band& band)
    : down{input,
           engine::parts_of(input.cells, decimation),
           0,
           decimation,
           {band.low_pass.rbegin(), band.low_pass.rend()}, // engines correlate
           {design::phase_step(if_frequency, input.sample_rate), 0, 0, false,
            design::round_clock::continuous(input, input.window_delay).of(input.share.cpi_first)}}
{
    for (double& tap : down.taps)
        tap *= is_real(input) ? 2 : 1; // a real tone has half of its amplitude in the image
    if (band.beats && down.taps.size() > 1) {
        const uint64_t middle = design::phase_step(*band.beats / 2, input.sample_rate);
        down.mixer.per_sample += middle;
        back = down.mixer;
        back->per_sample = 0 - middle * decimation;
    }
}

std::unique_ptr<engine::transform> ddc_plan::make(engine::processor& processor) const
{
    if (!back)
        return make_engine(processor, down);
    layout mixed = down.input;
    mixed.type = sample_type::complex64;
    mixed.cells = down.output_cells;
    return engine::function_engine(
        [first = make_engine(processor, down),
         second = make_engine(processor, engine::ddc_spec{mixed, mixed.cells, 0, 1, {1.0}, *back})](
            const engine::cube& in, const engine::cube& out, const engine::batch& cpis) {
            first->run(in, out, cpis);
            second->run(out, out, cpis); // with one tap, each output needs only its own input
        });
}

} // namespace gr::gpuradar
