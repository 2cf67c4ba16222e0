// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/pulse_compression.h>

#include "dsp/partial_echoes.h"
#include "dsp/range_response.h"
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

//! The cells that are added to the whole overlaps, and the samples that are heard.
struct extent {
    int lead = 0; //!< cells before the first whole overlap
    int cells = 0;
    int first = 0;
    int end = 0;

    //! \p whole is compress()'s.
    layout applied_to(layout whole) const
    {
        whole.range_start -= lead * whole.range_step;
        whole.cells = cells;
        return whole;
    }
};

//! \p whole has the whole overlaps of \p input.
extent extent_of(const layout& input, const layout& whole, const waveform& pulse,
                 std::optional<double> min_range_m, std::optional<double> max_range_m,
                 bool blanking)
{
    // Until one sample of the echo is left, which a mismatched filter meets in its middle.
    const int replica = static_cast<int>(whole.range.replica.size());
    const int taps = static_cast<int>(whole.range.filter.size());
    const auto cells_in = [&](double metres, int most) {
        require(!std::isnan(metres), "min_range_m or max_range_m isn't a number");
        return static_cast<int>(std::clamp<double>(metres / whole.range_step + 1e-9, 0, most));
    };
    const int lead =
        min_range_m ? cells_in(whole.range_start - *min_range_m, (taps + replica) / 2 - 1) : 0;
    const int trail = max_range_m ? cells_in(*max_range_m - whole.range_m(whole.cells - 1),
                                             input.cells - whole.cells - (taps - replica) / 2)
                                  : 0;
    extent made{lead, lead + whole.cells + trail, 0, input.cells};
    if (blanking) {
        const double period = input.sample_rate / input.prf;
        const double opens = (input.window_delay - input.system_delay) * input.sample_rate;
        const double sent = period * std::floor((opens + 0.5 * input.cells) / period) - opens;
        const auto sample = [&](double place) {
            return static_cast<int>(std::clamp<double>(std::ceil(place - 1e-6), 0, input.cells));
        };
        made.first = sample(sent + pulse.duration() * input.sample_rate);
        made.end = sample(sent + period);
        require(made.first < made.end,
                "blanking is true, but a pulse is sent all through the window");
    }
    return made;
}

class pulse_compression_impl : public pulse_compression, public stage_block
{
public:
    pulse_compression_impl(recipe filters, const extent& reach, const layout& output, bool fused,
                           const placement& where)
        : gr::block("pulse_compression", transport::no_ports(), transport::no_ports()),
          stage_block(where, filters.input, output), d_recipe(std::move(filters)), d_extent(reach),
          d_fused(fused)
    {
        if (design::partial_echoes::exist(output.range))
            plan(partial_spec_for(output), output);
        else if (!output.range.later_filters.empty())
            plan(turns_spec_for(output), output);
        else
            plan(spec_for(output), output);
    }

    uint64_t set_waveform(const waveform& pulse, int64_t at_cpi) override
    {
        const layout before = output_layout();
        require(pulse.entries() == 1 && before.range.later_filters.empty(),
                "the waveform can't be set where several take turns");
        layout output = d_recipe.compress(pulse);
        const bool is_partial = design::partial_echoes::exist(before.range);
        require(is_partial || output.cells >= before.cells,
                "the waveform has {} samples, but max_length allows {}",
                output.range.replica.size(), d_recipe.input.cells - before.cells + 1);
        output = d_extent.applied_to(output);
        require(output.range_start == before.range_start,
                "the waveform has {} samples, but with a mismatched filter must keep to {}",
                output.range.replica.size(), before.range.replica.size());
        output.range.heard_begin = before.range.heard_begin;
        output.range.heard_end = before.range.heard_end;
        const auto changed = transport::changed_pulse::of(output.range);
        return is_partial ? plan_change(partial_spec_for(output), output, at_cpi, changed)
                          : plan_change(spec_for(output), output, at_cpi, changed);
    }

private:
    engine::compression_spec spec_for(const layout& output) const
    {
        return {d_recipe.input, output.range.filter, output.cells, d_fused, max_cpis()};
    }

    engine::turns_spec turns_spec_for(const layout& output) const
    {
        engine::turns_spec spec;
        const std::vector<range_filters> turns = design::turns_of(output.range);
        for (const range_filters& turn : turns) {
            engine::compression_spec& own = spec.turns.emplace_back(spec_for(output));
            own.filter = turn.filter;
            own.input.rows /= static_cast<int>(turns.size());
        }
        return spec;
    }

    engine::partial_spec partial_spec_for(const layout& output) const
    {
        engine::partial_spec spec{
            spec_for(output), d_extent.lead, d_extent.first, d_extent.end, {}};
        spec.padded.input.cells =
            std::max(d_extent.lead + d_extent.end,
                     output.cells + static_cast<int>(output.range.filter.size()) - 1);
        const design::partial_echoes echoes(output.range);
        for (int cell = 0; cell < output.cells; ++cell)
            spec.gains.push_back(static_cast<float>(echoes.gain(cell)));
        return spec;
    }

    recipe d_recipe;
    extent d_extent;
    bool d_fused;
};

//! What shape() and make() both work out.
struct outline {
    outline(const recipe& filters, const waveform& pulse, int max_length,
            std::optional<double> min_range_m, std::optional<double> max_range_m, bool blanking,
            bool solves)
    {
        const layout& input = filters.input;
        check_input(input, {stream_kind::pulses}, {sample_type::complex64},
                    "pulses of complex64 (real samples need a DDC first)");
        require(input.range.fft_window.empty(), "input has a sweep_window, which is only for FMCW");
        check_range("main_lobe", filters.main_lobe, 0, input.cells);
        check_range("max_length", max_length, 0, input.cells);
        require(!pulse.changes_by_pulse() || input.rows == input.pulses_per_cpi,
                "input has {} of {} pulses, but waveforms that take turns by pulse need all",
                input.rows, input.pulses_per_cpi);
        pulse.check_turns(pulse.entries() > 1 ? check_one_prf(input) : input);
        const std::vector<waveform> sent = pulse.sent_in(input.share.cpi_first);
        layout whole = filters.compress(sent[0], solves);
        for (size_t turn = 1; turn < sent.size(); ++turn) {
            const range_filters later = filters.compress(sent[turn], solves).range;
            whole.range.later_replicas.push_back(later.replica);
            whole.range.later_filters.push_back(later.filter);
        }
        whole.cells = std::min(whole.cells, input.cells - max_length + 1);
        reach = extent_of(input, whole, sent[0], min_range_m, max_range_m, blanking);
        output = reach.applied_to(whole);
        if (reach.cells == whole.cells && reach.end - reach.first == input.cells)
            return;
        require(input.share.whole_cells == 0, "input is a share of the range, but partial echoes "
                                              "need whole windows: split by CPI instead");
        require(sent.size() == 1,
                "waveforms that take turns by pulse can't go with partial "
                "echoes, which blanking makes too, as each would keep another part of the band");
        output.range.heard_begin = reach.lead + reach.first;
        output.range.heard_end = reach.lead + reach.end;
    }

    extent reach;
    layout output;
};

} // namespace

layout pulse_compression::shape(const layout& input, const waveform& pulse,
                                const std::string& window, double sidelobe_db, int mismatched_taps,
                                int main_lobe, int max_length, bool /*fused*/,
                                std::optional<double> min_range_m,
                                std::optional<double> max_range_m, bool blanking)
{
    const double lag =
        pulse.sent_in(input.share.cpi_first)[0].ddc_lag(input.sample_rate, input.range.decimation);
    const recipe filters{input, window, sidelobe_db, mismatched_taps, main_lobe, lag};
    return outline(filters, pulse, max_length, min_range_m, max_range_m, blanking, false).output;
}

pulse_compression::sptr pulse_compression::make(const layout& input, const waveform& pulse,
                                                const std::string& window, double sidelobe_db,
                                                int mismatched_taps, int main_lobe, int max_length,
                                                bool fused, const placement& where,
                                                std::optional<double> min_range_m,
                                                std::optional<double> max_range_m, bool blanking)
{
    const double lag =
        pulse.sent_in(input.share.cpi_first)[0].ddc_lag(input.sample_rate, input.range.decimation);
    recipe filters{input, window, sidelobe_db, mismatched_taps, main_lobe, lag};
    const outline made(filters, pulse, max_length, min_range_m, max_range_m, blanking, true);
    return gnuradio::make_block_sptr<pulse_compression_impl>(std::move(filters), made.reach,
                                                             made.output, fused, where);
}

} // namespace gr::gpuradar
