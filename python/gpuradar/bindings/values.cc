// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar::bindings {

namespace {

void bind_layout(py::module& module)
{
    py::class_<range_filters>(module, "range_filters")
        .def_readonly("ddc", &range_filters::ddc)
        .def_readonly("decimation", &range_filters::decimation)
        .def_readonly("replica", &range_filters::replica)
        .def_readonly("filter", &range_filters::filter)
        .def_readonly("later_filters", &range_filters::later_filters)
        .def_readonly("heard_begin", &range_filters::heard_begin)
        .def_readonly("heard_end", &range_filters::heard_end)
        .def_readonly("fft_window", &range_filters::fft_window)
        .def_readonly("down_sweep", &range_filters::down_sweep);
    py::class_<doppler_filters>(module, "doppler_filters")
        .def_readonly("canceller", &doppler_filters::canceller)
        .def_readonly("mean_removed", &doppler_filters::mean_removed)
        .def_readonly("bins", &doppler_filters::bins)
        .def_readonly("window", &doppler_filters::window)
        .def_readonly("bank", &doppler_filters::bank)
        .def_readonly("first_bin", &doppler_filters::first_bin);
    py::class_<zone>(module, "zone", "A part of the maps that is neither searched nor trained on.")
        .def(py::init<zone::span, zone::span, zone::span>(), py::kw_only(),
             "range_m"_a = py::none(), "doppler_hz"_a = py::none(), "azimuth_deg"_a = py::none());
    py::class_<lane_share>(module, "lane_share")
        .def_readonly("cpi_first", &lane_share::cpi_first)
        .def_readonly("cpi_step", &lane_share::cpi_step)
        .def_readonly("first_cell", &lane_share::first_cell)
        .def_readonly("whole_cells", &lane_share::whole_cells)
        .def_readonly("own_begin", &lane_share::own_begin)
        .def_readonly("own_end", &lane_share::own_end);

    static constexpr std::array kinds{"pulses", "profiles", "map",   "detections",
                                      "plots",  "targets",  "tracks"};
    static constexpr std::array types{"complex64", "float32", "int16", "complex_int16", "mask"};
    py::class_<layout>(module, "layout", "What a stream carries: its shape, axes and filters.")
        .def_static("pulses", &layout::pulses, "sample_rate"_a, "prf"_a, "pulses_per_cpi"_a,
                    "samples_per_pulse"_a, "channels"_a = 1, "carrier_frequency"_a = 0.0,
                    "window_delay"_a = 0.0, "type"_a = "complex64", "gated"_a = true,
                    "system_delay"_a = 0.0)
        .def("as_profiles", &layout::as_profiles)
        .def("as_map", &layout::as_map, "type"_a = "float32")
        .def("first_channels", &layout::first_channels, "count"_a)
        .def("searching", &layout::searching, "count"_a)
        .def("searching_ranges", &layout::searching_ranges, "min_range_m"_a, "max_range_m"_a)
        .def("ignoring", &layout::ignoring, "zones"_a)
        .def("in_frames", &layout::in_frames, "seconds"_a)
        .def("at_wave_speed", &layout::at_wave_speed, "metres_per_second"_a)
        .def("retuned", &layout::retuned, "carriers"_a)
        .def("in_turn", &layout::in_turn, "prfs"_a, "samples_per_pulse"_a = std::vector<int>{},
             "carriers"_a = real_taps{})
        .def("entry", &layout::entry, "index"_a)
        .def_property_readonly("entries", &layout::entries)
        .def("prf_at", &layout::prf_at, "cpi"_a)
        .def("samples_at", &layout::samples_at, "cpi"_a)
        .def("mid_time_s", &layout::mid_time_s, "cpi"_a)
        .def("cpi_share", &layout::cpi_share, "index"_a, "count"_a)
        .def("range_share", &layout::range_share, "begin"_a, "end"_a, "own_begin"_a, "own_end"_a)
        .def_property_readonly(
            "kind", [](const layout& l) { return kinds.at(static_cast<size_t>(l.kind)); })
        .def_property_readonly(
            "type", [](const layout& l) { return types.at(static_cast<size_t>(l.type)); })
        .def_readonly("channels", &layout::channels)
        .def_readonly("rows", &layout::rows)
        .def_readonly("cells", &layout::cells)
        .def_readonly("searched", &layout::searched)
        .def_readonly("search_begin", &layout::search_begin)
        .def_readonly("search_end", &layout::search_end)
        .def_readonly("summed", &layout::summed)
        .def_readonly("integrated", &layout::integrated)
        .def("span_s", &layout::span_s, "cpi"_a)
        .def_readonly("frame_period", &layout::frame_period)
        .def_readonly("wave_speed", &layout::wave_speed)
        .def_readonly("retunes", &layout::retunes)
        .def_readonly("sample_rate", &layout::sample_rate)
        .def_readonly("carrier_frequency", &layout::carrier_frequency)
        .def_readonly("prf", &layout::prf)
        .def_readonly("pulses_per_cpi", &layout::pulses_per_cpi)
        .def_readonly("window_delay", &layout::window_delay)
        .def_readonly("system_delay", &layout::system_delay)
        .def_readonly("gated", &layout::gated)
        .def_readonly("range_start", &layout::range_start)
        .def_readonly("range_step", &layout::range_step)
        .def_readonly("beam_angles_deg", &layout::beam_angles_deg)
        .def_readonly("range", &layout::range)
        .def_readonly("doppler", &layout::doppler)
        .def_readonly("share", &layout::share)
        .def_readonly("capacity", &layout::capacity)
        .def_property_readonly("ports", &layout::ports)
        .def_property_readonly("sample_size", &layout::sample_size)
        .def_property_readonly("item_size", &layout::item_size)
        .def(
            "range_m",
            [](const layout& self, double cell, std::optional<uint64_t> cpi) {
                return cpi ? self.range_m(cell, *cpi) : self.range_m(cell);
            },
            "cell"_a, "cpi"_a = py::none())
        .def("doppler_hz", py::overload_cast<double>(&layout::doppler_hz, py::const_), "bin"_a)
        .def("range_rate_mps", py::overload_cast<double>(&layout::range_rate_mps, py::const_),
             "bin"_a)
        .def("carrier_at", &layout::carrier_at, "cpi"_a)
        .def("cpi_duration_s", py::overload_cast<>(&layout::cpi_duration_s, py::const_))
        .def("time_s", &layout::time_s, "cpi"_a)
        .def("hash", &layout::hash)
        .def("__repr__", [](const layout& l) { return "<layout: " + l.describe() + ">"; });
}

} // namespace

void bind_values(py::module& module)
{
    bind_layout(module);

    py::class_<waveform>(module, "waveform", "A transmitted pulse.")
        .def_static("lfm", &waveform::lfm, "duration"_a, "bandwidth"_a)
        .def_static("nlfm", &waveform::nlfm, "duration"_a, "bandwidth"_a, "sidelobe_db"_a = 35.0)
        .def_static("barker", &waveform::barker, "duration"_a, "chips"_a = 13)
        .def_static("frank", &waveform::frank, "duration"_a, "chips"_a)
        .def_static("p4", &waveform::p4, "duration"_a, "chips"_a)
        .def_static("rect", &waveform::rect, "duration"_a)
        .def_static("measured", &waveform::measured, "samples"_a, "sample_rate"_a)
        .def_static("in_turn", &waveform::in_turn, "entries"_a, "each"_a = "cpi")
        .def_property_readonly("entries", &waveform::entries)
        .def("entry", &waveform::entry, "index"_a)
        .def("check_turns", &waveform::check_turns, "pulses"_a)
        .def_property_readonly("changes_by_pulse", &waveform::changes_by_pulse)
        .def_property_readonly("kind", &waveform::kind)
        .def_property_readonly("duration", &waveform::duration)
        .def_property_readonly("bandwidth", &waveform::bandwidth)
        .def("samples", &waveform::samples, "sample_rate"_a)
        .def("ddc_lag", &waveform::ddc_lag, "sample_rate"_a, "decimation"_a)
        .def("usual_window", &waveform::usual_window)
        .def("radio_samples", &waveform::radio_samples, "sample_rate"_a, "if_frequency"_a = 0.0);

    py::class_<pointing>(module, "pointing")
        .def_readonly("azimuth_deg", &pointing::azimuth_deg)
        .def_readonly("elevation_deg", &pointing::elevation_deg)
        .def_readonly("position", &pointing::position);
    py::class_<antenna>(module, "antenna", "The antenna's pointing, by CPI index.")
        .def(py::init<>())
        .def_static("fixed", &antenna::fixed, "azimuth_deg"_a, "elevation_deg"_a = py::none())
        .def_static("stepped", &antenna::stepped, "azimuths_deg"_a,
                    "elevations_deg"_a = std::vector<double>{}, "dwell_cpis"_a = 1)
        .def_static("rotating", &antenna::rotating, "rpm"_a, "azimuth_deg"_a = 0.0,
                    "elevation_deg"_a = py::none(), "sectors"_a = 0)
        .def("positions", &antenna::positions, "stream"_a)
        .def("look_s", &antenna::look_s, "stream"_a)
        .def("sector_cpis", &antenna::sector_cpis, "stream"_a)
        .def("at", &antenna::at, "stream"_a, "cpi"_a);
}

} // namespace gr::gpuradar::bindings
