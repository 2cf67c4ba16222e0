// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/ddc.h>

#include "blocks/arguments.h"
#include "blocks/ddc_design.h"
#include "blocks/stage_block.h"

namespace gr::gpuradar {

namespace {

//! The phase that the oscillator gains in \p seconds, which may be very many turns.
uint64_t phase_after(double frequency, double seconds)
{
    const double turns = frequency * seconds;
    return design::phase_step(turns, 1.0) +
           design::phase_step(std::fma(frequency, seconds, -turns), 1.0);
}

} // namespace

ddc::sptr ddc::make(const layout& input, double if_frequency, int decimation, double bandwidth,
                    const real_taps& taps, const std::string& phase, const placement& where)
{
    check_input(input, {stream_kind::pulses}, {}, "pulses");
    require(input.range.ddc.empty(), "input has been through a DDC already; one must do it all");
    const bool continuous = check_choice("phase", phase, {"continuous", "per_pulse"}) == 0;
    const real_taps filter = ddc_filter(input, if_frequency, decimation, bandwidth, taps);
    require(input.share.first_cell % decimation == 0,
            "the lane's share starts at sample {}, but must start at a multiple of decimation, {}",
            input.share.first_cell, decimation);

    engine::ddc_spec spec = ddc_spec_for(input, if_frequency, decimation, filter);
    spec.mixer.offset = spec.mixer.per_sample * input.share.first_cell;
    spec.mixer.follows_clock = continuous && !input.gated;
    if (continuous && input.gated) {
        spec.mixer.per_pulse = design::phase_step(if_frequency, input.prf);
        spec.mixer.offset += phase_after(if_frequency, input.window_delay);
    }

    layout output = input;
    output.type = sample_type::complex64;
    output.cells = spec.output_cells;
    output.sample_rate /= decimation;
    output.range_step *= decimation;
    output.share.first_cell /= decimation;
    output.range.ddc = filter;
    output.range.decimation = decimation;
    return gnuradio::make_block_sptr<fixed_stage_block<ddc>>("ddc", where, input, output,
                                                             [&](int) { return spec; });
}

} // namespace gr::gpuradar
