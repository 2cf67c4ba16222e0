// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/ddc.h>

#include "core/checks.h"
#include "pipeline/arguments.h"
#include "stages/ddc/plan.h"
#include "stages/ddc/spec.h"
#include "transport/stream_block.h"

namespace gr::gpuradar {

namespace {

//! The phase that the oscillator gains in \p seconds, which may be very many turns.
uint64_t phase_after(double frequency, double seconds)
{
    const double turns = frequency * seconds;
    return design::phase_step(turns, 1.0) +
           design::phase_step(std::fma(frequency, seconds, -turns), 1.0);
}

//! What the block runs, and its output.
std::pair<ddc_plan, layout> planned_ddc(const layout& input, double if_frequency, int decimation,
                                        double bandwidth, const real_taps& taps,
                                        const std::string& phase, const std::string& sweep)
{
    check_input(input, {stream_kind::pulses}, {}, "pulses");
    require(input.range.ddc.empty(), "input has been through a DDC already; one must do it all");
    const bool continuous = check_choice("phase", phase, {"continuous", "per_pulse"}) == 0;
    const ddc_band band = ddc_filter(input, if_frequency, decimation, bandwidth, taps, sweep);
    require(input.share.first_cell % decimation == 0,
            "the lane's share starts at sample {}, but must start at a multiple of decimation, {}",
            input.share.first_cell, decimation);

    ddc_plan plan(input, if_frequency, decimation, band);
    engine::oscillator& mixer = plan.down.mixer;
    const uint64_t if_step = design::phase_step(if_frequency, input.sample_rate);
    mixer.offset = if_step * input.share.first_cell;
    if (continuous && input.gated) {
        mixer.per_pulse = design::phase_step(if_frequency, input.prf);
        mixer.offset += phase_after(if_frequency, input.window_delay);
    } else if (continuous) {
        mixer.follows_clock = true;
        mixer.per_pulse = if_step;
    }

    layout output = input;
    output.type = sample_type::complex64;
    output.cells = plan.down.output_cells;
    output.sample_rate /= decimation;
    output.range_step *= decimation;
    output.share.first_cell /= decimation;
    output.range.ddc = band.low_pass;
    output.range.decimation = decimation;
    if (band.beats) {
        const double cells = std::abs(*band.beats) / output.sample_rate * output.cells;
        output.share.own_end = static_cast<int>(std::max(std::ceil(cells - 1e-6), 1.0));
    }
    return {plan, output};
}

class ddc_impl : public ddc, public transport::cpi_block
{
public:
    ddc_impl(const ddc_plan& plan, const layout& output, const placement& where)
        : gr::block("ddc", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {plan.down.input}, {output}), d_engine(plan.make(*processor()))
    {
    }

private:
    void process(const cubes& in, const cubes& out, const engine::batch& cpis) override
    {
        d_engine->run(in[0], out[0], cpis);
    }

    std::unique_ptr<engine::transform> d_engine;
};

} // namespace

layout ddc::shape(const layout& input, double if_frequency, int decimation, double bandwidth,
                  const real_taps& taps, const std::string& phase, const std::string& sweep)
{
    return planned_ddc(input, if_frequency, decimation, bandwidth, taps, phase, sweep).second;
}

ddc::sptr ddc::make(const layout& input, double if_frequency, int decimation, double bandwidth,
                    const real_taps& taps, const std::string& phase, const placement& where,
                    const std::string& sweep)
{
    const auto [plan, output] =
        planned_ddc(input, if_frequency, decimation, bandwidth, taps, phase, sweep);
    return gnuradio::make_block_sptr<ddc_impl>(plan, output, where);
}

} // namespace gr::gpuradar
