// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/range_fft.h>

#include "core/real_samples.h"
#include "dsp/windows.h"
#include "pipeline/arguments.h"
#include "pipeline/stage_block.h"
#include "stages/range_fft/spec.h"

namespace gr::gpuradar {

layout range_fft::shape(const layout& input, const waveform& sweep, const std::string& window,
                        double sidelobe_db)
{
    check_input(input, {stream_kind::pulses},
                {sample_type::complex64, sample_type::float32, sample_type::complex_int16, sample_type::int16},
                "pulses of samples");
    require(sweep.kind() == "lfm", "the sweep's kind is \"{}\", but FMCW needs \"lfm\"",
            sweep.kind());
    require(input.share.whole_cells == 0,
            "input is a share of the range, but FMCW needs whole sweeps: split by CPI instead");
    require(input.beam_angles_deg.empty(),
            "input is {} beams, but must be channels: a beat's phase is its echo's conjugate, so "
            "they are mirrored; put the beamformer after the range FFT",
            input.channels);
    check_range("samples_per_pulse", input.cells, is_real(input) ? 2 : 1, limits::cells);

    layout output = input.as_profiles();
    output.type = sample_type::complex64;
    output.cells = is_real(input) ? input.cells / 2 : input.cells;
    output.cells = std::min(output.cells, input.share.own_end); // the beats that a DDC has passed
    output.share.own_end = limits::cells;
    output.range.fft_window = design::window(window, input.cells, sidelobe_db);
    output.range.down_sweep = sweep.bandwidth() < 0;
    output.range_start = 0.0 - speed_of_light / 2 * input.system_delay;
    output.range_step = speed_of_light * input.sample_rate * sweep.duration() /
                        (2.0 * input.cells * std::abs(sweep.bandwidth()));
    return output;
}

range_fft::sptr range_fft::make(const layout& input, const waveform& sweep,
                                const std::string& window, double sidelobe_db,
                                const placement& where)
{
    const layout output = shape(input, sweep, window, sidelobe_db);
    return gnuradio::make_block_sptr<fixed_stage_block<range_fft>>(
        "range_fft", where, input, output, [&](int max_cpis) {
            return engine::range_fft_spec{input, output.range.fft_window, output.cells,
                                          output.range.down_sweep, max_cpis};
        });
}

} // namespace gr::gpuradar
