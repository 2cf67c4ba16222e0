// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/pulse_compression.h>

#include "pipeline/arguments.h"
#include "pipeline/stage_block.h"
#include "stages/compression/filters.h"
#include "stages/compression/spec.h"

#include <boost/algorithm/string/predicate.hpp>

namespace gr::gpuradar {

namespace {

//! How a waveform becomes a filter.
struct recipe {
    layout input;
    std::string window;
    double sidelobe_db;
    int mismatched_taps;
    int main_lobe;
    double axis_lag; //!< s: the first waveform's ddc_lag, which the range axis allows for

    //! The output's layout, if all of the filter's whole overlaps were kept. Unless it \p solves
    //! for a mismatched filter, the replica stands in for that.
    layout compress(const waveform& pulse, bool solves = true) const
    {
        require(pulse.duration() * input.sample_rate < input.cells + 0.5,
                "the waveform's duration is {} s, but must fit the receive window of {} s",
                pulse.duration(), input.cells / input.sample_rate);
        layout output = input.as_profiles();
        range_filters& range = output.range;
        range.replica = pulse.samples(input.sample_rate);
        const int length = static_cast<int>(range.replica.size());
        if (mismatched_taps == 0) {
            range.filter = design::matched_filter(
                range.replica, boost::iequals(window, "auto") ? pulse.usual_window() : window,
                sidelobe_db);
        } else {
            check_range("mismatched_taps", mismatched_taps, length,
                        std::min(input.cells, limits::mismatched_taps));
            const double resolution = input.sample_rate / std::abs(pulse.bandwidth());
            const int lobe = check_range(
                "main_lobe",
                main_lobe > 0 ? main_lobe : static_cast<int>(std::ceil(resolution - 1e-6)), 1,
                mismatched_taps);
            const int lead = (mismatched_taps - length) / 2; // taps before the replica
            range.filter = design::matched_filter(range.replica, "rect", sidelobe_db);
            range.filter.insert(range.filter.begin(), lead, 0.0);
            range.filter.resize(mismatched_taps);
            if (solves)
                range.filter = design::mismatched_filter(range.replica, mismatched_taps, lobe);
            output.range_start += lead * input.range_step;
        }
        // The axis stays as it is, so a later waveform's filter takes up any difference.
        const double lag = pulse.ddc_lag(input.sample_rate, range.decimation);
        range.filter = design::delayed(range.filter, (lag - axis_lag) * input.sample_rate);
        output.range_start -= input.wave_speed / 2 * axis_lag;
        output.cells = input.cells - static_cast<int>(range.filter.size()) + 1;
        return output;
    }
};

class pulse_compression_impl : public pulse_compression, public stage_block
{
public:
    pulse_compression_impl(recipe filters, const layout& output, bool fused, const placement& where)
        : gr::block("pulse_compression", transport::no_ports(), transport::no_ports()),
          stage_block(where, filters.input, output), d_recipe(std::move(filters)), d_fused(fused)
    {
        plan(spec_for(output), output);
    }

    uint64_t set_waveform(const waveform& pulse, int64_t at_cpi) override
    {
        const layout before = output_layout();
        layout output = d_recipe.compress(pulse);
        require(output.cells >= before.cells,
                "the waveform has {} samples, but max_length allows {}",
                output.range.replica.size(), d_recipe.input.cells - before.cells + 1);
        require(output.range_start == before.range_start,
                "the waveform has {} samples, but with a mismatched filter must keep to {}",
                output.range.replica.size(), before.range.replica.size());
        output.cells = before.cells;
        return plan_change(spec_for(output), output, at_cpi,
                           transport::changed_pulse::of(output.range));
    }

private:
    engine::compression_spec spec_for(const layout& output) const
    {
        return {d_recipe.input, output.range.filter, output.cells, d_fused, max_cpis()};
    }

    recipe d_recipe;
    bool d_fused;
};

} // namespace

layout pulse_compression::shape(const layout& input, const waveform& pulse,
                                const std::string& window, double sidelobe_db, int mismatched_taps,
                                int main_lobe, int max_length, bool /*fused*/)
{
    check_input(input, {stream_kind::pulses}, {sample_type::complex64},
                "pulses of complex64 (real samples need a DDC first)");
    require(input.range.fft_window.empty(), "input has a sweep_window, which is only for FMCW");
    check_range("main_lobe", main_lobe, 0, input.cells);
    check_range("max_length", max_length, 0, input.cells);
    const double lag = pulse.ddc_lag(input.sample_rate, input.range.decimation);
    layout output =
        recipe{input, window, sidelobe_db, mismatched_taps, main_lobe, lag}.compress(pulse, false);
    output.cells = std::min(output.cells, input.cells - max_length + 1);
    return output;
}

pulse_compression::sptr pulse_compression::make(const layout& input, const waveform& pulse,
                                                const std::string& window, double sidelobe_db,
                                                int mismatched_taps, int main_lobe, int max_length,
                                                bool fused, const placement& where)
{
    const int cells =
        shape(input, pulse, window, sidelobe_db, mismatched_taps, main_lobe, max_length, fused)
            .cells;
    const double lag = pulse.ddc_lag(input.sample_rate, input.range.decimation);
    recipe filters{input, window, sidelobe_db, mismatched_taps, main_lobe, lag};
    layout output = filters.compress(pulse);
    output.cells = cells;
    return gnuradio::make_block_sptr<pulse_compression_impl>(std::move(filters), output, fused,
                                                             where);
}

} // namespace gr::gpuradar
