// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/array/shape.h"

#include "core/checks.h"
#include "pipeline/arguments.h"

#include <algorithm>

namespace gr::gpuradar {

namespace {

//! Multiplies a declared window into any that was declared before it.
void add_window(std::string_view name, real_taps& known, const real_taps& window, int size)
{
    require(check_taps(name, window).size() == static_cast<size_t>(size),
            "{} has {} values, but must have {}", name, window.size(), size);
    known.resize(window.size(), 1.0);
    std::transform(known.begin(), known.end(), window.begin(), known.begin(), std::multiplies<>());
}

layout resized(layout stream, const stage_effects& effects)
{
    if (effects.channels != 0 && effects.channels != stream.channels) {
        stream.searched = stream.searched == stream.channels
                              ? effects.channels
                              : std::min(stream.searched, effects.channels);
        stream.channels = effects.channels;
        stream.beam_angles_deg.clear();
        stream.beam_taper.clear();
    }
    if (effects.rows != 0 && effects.rows != stream.rows) {
        require(stream.kind != stream_kind::map && stream.doppler.window.empty(),
                "rows is {}, but the input's {} rows have a Doppler axis or a window; change their "
                "number ahead of that",
                effects.rows, stream.rows);
        stream.rows = effects.rows;
    }
    if (effects.cells != 0 && effects.cells != stream.cells) {
        require(stream.share.whole_cells == 0,
                "cells is {}, but a lane's share of the range must keep its {}", effects.cells,
                stream.cells);
        stream.cells = effects.cells;
    }
    stream.validate();
    return stream;
}

} // namespace

range_filters filtered(range_filters filters, const complex_taps& taps)
{
    if (filters.filter.empty())
        filters.replica = filters.filter = {1.0};
    // The layout's filter correlates, and the declared one convolves.
    complex_taps both(filters.filter.size() + taps.size() - 1);
    for (size_t m = 0; m < filters.filter.size(); ++m)
        for (size_t j = 0; j < taps.size(); ++j)
            both[m + taps.size() - 1 - j] += filters.filter[m] * std::conj(taps[j]);
    filters.filter = std::move(both);
    return filters;
}

layout array_stage::shape(const layout& input, const stage_effects& effects)
{
    check_input(input, {stream_kind::pulses, stream_kind::profiles, stream_kind::map},
                {sample_type::complex64, sample_type::float32},
                "pulses, profiles or maps, of complex64 or float32");
    layout output = resized(check_one_prf(input), effects);
    if (!effects.kind.empty()) {
        const bool is_map = check_choice("kind", effects.kind, {"profiles", "map"}) == 1;
        require(is_map || input.kind != stream_kind::map,
                "kind is \"profiles\", but input is maps");
        if (output.kind != (is_map ? stream_kind::map : stream_kind::profiles))
            output = is_map ? output.as_map() : output.as_profiles();
    }
    if (!effects.type.empty())
        output.type = check_choice("type", effects.type, {"complex64", "float32"}) == 0
                          ? sample_type::complex64
                          : sample_type::float32;
    output.range_start =
        check_finite("range_start", effects.range_start.value_or(output.range_start));
    if (effects.range_step)
        output.range_step = check_positive("range_step", *effects.range_step);
    output.doppler.mtd_canceller.clear(); // a CFAR can't do MTD's work across this block

    if (!effects.pulse_window.empty()) {
        require(input.kind != stream_kind::map,
                "pulse_window is given, but input is maps; put the stage ahead of MTD");
        if (output.kind == stream_kind::map) {
            require(effects.pulse_window.size() <= static_cast<size_t>(output.rows),
                    "pulse_window has {} values, but must have at most the map's {} rows",
                    effects.pulse_window.size(), output.rows);
            output.doppler.canceller = input.doppler.canceller;
            output.doppler.window = check_taps("pulse_window", effects.pulse_window);
        } else {
            add_window("pulse_window", output.doppler.window, effects.pulse_window, output.rows);
        }
    }
    if (!effects.sweep_window.empty()) {
        require(output.kind == stream_kind::pulses,
                "sweep_window is given, but the stage gives {}; put it ahead of the range FFT",
                output.describe());
        add_window("sweep_window", output.range.fft_window, effects.sweep_window, output.cells);
    }
    if (!effects.range_filter.empty()) {
        require(output.kind != stream_kind::pulses && output.range.fft_window.empty() &&
                    output.type == sample_type::complex64,
                "range_filter is given, but the stage gives {}; it is for complex samples behind "
                "pulse compression, and FMCW has sweep_window",
                output.describe());
        check_range("the number of taps of range_filter", effects.range_filter.size(), 1,
                    std::min(output.cells, limits::mismatched_taps));
        output.range = filtered(output.range, check_taps("range_filter", effects.range_filter));
    }
    return output;
}

} // namespace gr::gpuradar
