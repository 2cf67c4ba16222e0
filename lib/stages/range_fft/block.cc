// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/range_fft.h>

#include "core/real_samples.h"
#include "dsp/windows.h"
#include "pipeline/arguments.h"
#include "pipeline/declared_window.h"
#include "pipeline/stage_block.h"
#include "stages/range_fft/spec.h"

namespace gr::gpuradar {

namespace {

//! The sweep's samples in the receive window, which are none once it has ended.
complex_taps sent_in_window(const layout& input, const waveform& sweep, bool reversed)
{
    const double slope = (reversed ? -1 : 1) * sweep.bandwidth() / sweep.duration();
    complex_taps sent(input.cells);
    for (int n = 0; n < input.cells; ++n)
        if (const double time = input.window_delay + (n + 0.5) / input.sample_rate;
            time < sweep.duration())
            sent[n] = std::polar(1.0, M_PI * slope * std::pow(time - sweep.duration() / 2, 2));
    return sent;
}

//! An up-sweep's cells are conj(FFT(window·beat)), and a down-sweep's are FFT(window·conj(beat)).
//! \p channels has the sweep, or with \p reversed its opposite.
engine::range_fft_spec spec_for(const layout& channels, const layout& output, const waveform& sweep,
                                bool reversed, bool remove_mean, int max_cpis)
{
    const bool down = output.range.down_sweep != reversed;
    const bool dechirp = output.range.dechirped_band > 0;
    complex_taps weights(output.range.fft_window.begin(), output.range.fft_window.end());
    if (dechirp) { // the beat is sent·conj(x)
        const complex_taps sent = sent_in_window(channels, sweep, reversed);
        for (size_t n = 0; n < sent.size(); ++n)
            weights[n] *= down ? std::conj(sent[n]) : sent[n];
    }
    return {channels, weights, down != dechirp, !down, remove_mean, output.cells, max_cpis};
}

class range_fft_impl : public range_fft, public stage_block
{
public:
    range_fft_impl(const layout& input, const layout& output, const waveform& sweep,
                   bool remove_mean, const placement& where)
        : gr::block("range_fft", transport::no_ports(), transport::no_ports()),
          stage_block(where, input, with_sweep_window(output, input))
    {
        const layout each = input.first_channels(input.channels / (output.range.triangle ? 2 : 1));
        plan(spec_for(each, output, sweep, false, remove_mean, max_cpis()),
             with_sweep_window(output, input));
        if (output.range.triangle)
            d_other_way = make_engine(*processor(),
                                      spec_for(each, output, sweep, true, remove_mean, max_cpis()));
    }

private:
    void run(engine::transform& engine, const engine::cube& in, const engine::cube& out,
             const engine::batch& cpis) override
    {
        engine.run(in, out, cpis);
        const auto second_half = [](const engine::cube& all) {
            return engine::cube{
                {all.channel.begin() + std::ptrdiff_t(all.channel.size() / 2), all.channel.end()},
                all.pitch};
        };
        if (d_other_way)
            d_other_way->run(second_half(in), second_half(out), cpis);
    }

    std::unique_ptr<engine::transform> d_other_way;
};

} // namespace

layout range_fft::shape(const layout& input, const waveform& sweep, const std::string& window,
                        double sidelobe_db, bool /*remove_mean*/, bool dechirp, bool triangle)
{
    require(sweep.entries() == 1, "several waveforms take turns, but FMCW has one sweep");
    check_input(input, {stream_kind::pulses},
                {sample_type::complex64, sample_type::float32, sample_type::complex_int16,
                 sample_type::int16},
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
    require(!triangle || input.channels % 2 == 0,
            "input has {} channels, but a triangle needs one for each direction: put a "
            "turn_splitter of 2 turns before it",
            input.channels);
    require(!dechirp ||
                (!is_real(input) && std::abs(sweep.bandwidth()) <= input.sample_rate * (1 + 1e-9)),
            "dechirp needs complex samples at no less than the sweep's {:g} Hz, but input is {} at "
            "{:g} Hz",
            std::abs(sweep.bandwidth()), input.describe(), input.sample_rate);

    layout output = input.as_profiles();
    output.type = sample_type::complex64;
    output.cells = is_real(input) ? input.cells / 2 : input.cells;
    output.cells = std::min(output.cells, input.share.own_end); // the beats that a DDC has passed
    output.share.own_end = limits::cells;
    output.range.fft_window = design::window(window, input.cells, sidelobe_db);
    output.range.down_sweep = sweep.bandwidth() < 0;
    output.range_start = 0.0 - input.wave_speed / 2 * input.system_delay;
    output.range_step = input.wave_speed * input.sample_rate * sweep.duration() /
                        (2.0 * input.cells * std::abs(sweep.bandwidth()));
    output.range.triangle = triangle;
    if (dechirp) {
        output.range.dechirped_band = std::abs(sweep.bandwidth()) / input.sample_rate;
        // Beyond half a sweep, most of an echo is of the sweep before.
        const double cells = std::ceil(input.wave_speed * sweep.duration() / 4 / output.range_step);
        output.cells = static_cast<int>(std::clamp<double>(cells, 1, output.cells));
    }
    return with_sweep_window(output, input);
}

range_fft::sptr range_fft::make(const layout& input, const waveform& sweep,
                                const std::string& window, double sidelobe_db,
                                const placement& where, bool remove_mean, bool dechirp,
                                bool triangle)
{
    const layout output =
        shape(without_windows(input), sweep, window, sidelobe_db, remove_mean, dechirp, triangle);
    return gnuradio::make_block_sptr<range_fft_impl>(input, output, sweep, remove_mean, where);
}

} // namespace gr::gpuradar
