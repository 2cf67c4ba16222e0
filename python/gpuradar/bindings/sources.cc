// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/file_source.h>
#include <gnuradio/gpuradar/pulse_framer.h>
#include <gnuradio/gpuradar/repeat_source.h>
#include <gnuradio/gpuradar/simulator.h>

namespace gr::gpuradar::bindings {

namespace {

repeat_source::sptr repeat_array(const layout& stream, const py::array& data, uint64_t cpis,
                                 bool as_samples, bool paced, const placement& where)
{
    static constexpr std::array types{"complex64", "float32", "int16", "int16", "uint8"};
    const py::array samples = py::module::import("numpy").attr("ascontiguousarray")(
        data.attr("astype")(types.at(static_cast<size_t>(stream.type)), "casting"_a = "same_kind",
                            "copy"_a = false));
    return repeat_source::make(stream, samples.data(), samples.nbytes(), cpis, as_samples, paced,
                               where);
}

} // namespace

void bind_sources(py::module& module)
{
    py::class_<extent>(module, "extent", "A run of samples in a file.")
        .def(
            py::init([](const os_text& path, uint64_t offset, int64_t size, uint64_t first_sample) {
                return extent{path.bytes, offset, size, first_sample};
            }),
            "path"_a, "offset"_a = 0, "size"_a = -1, "first_sample"_a = 0);
    bind_block(module, "file_source", "Streams samples from extents of files.", &file_source::make,
               "streams"_a, "item_size"_a, "sample_rate"_a)
        .def("progress", &file_source::progress)
        .def("bytes_left_over", &file_source::bytes_left_over)
        .def("skip_lost_packets", &file_source::skip_lost_packets)
        .def("gaps", &file_source::gaps)
        .def("first_piped", [](const file_source& self) { return py::bytes(self.first_piped()); });

    bind_block(module, "simulator", "A scene as a gated sample stream.", &simulator::make,
               "pulses"_a, "waveform"_a, "scene"_a, "antenna"_a = antenna(), "cpis"_a = 0,
               "paced"_a = false)
        .def("truth", &simulator::truth, "cpi"_a)
        .def("set_waveform", &simulator::set_waveform, "waveform"_a, "at_cpi"_a = next_cpi,
             without_gil())
        .def("set_scene", &simulator::set_scene, "targets"_a, "clutters"_a, "at_cpi"_a = next_cpi,
             without_gil())
        .def("set_jammer", &simulator::set_jammer, "index"_a, "azimuth_deg"_a,
             "jnr_db"_a = py::none(), "at_cpi"_a = next_cpi, without_gil());

    bind_block(module, "repeat_source", "Repeats an array of [CPI, channel, row, cell].",
               &repeat_array, "stream"_a, "data"_a, "cpis"_a = 0, "as_samples"_a = false,
               "paced"_a = false)
        .def("release_times", &repeat_source::release_times);

    py::class_<framer_totals>(module, "framer_totals")
        .def_readonly("cpis", &framer_totals::cpis)
        .def_readonly("cpis_dropped", &framer_totals::cpis_dropped)
        .def_readonly("gaps", &framer_totals::gaps)
        .def_readonly("samples_lost", &framer_totals::samples_lost)
        .def_readonly("samples_left_over", &framer_totals::samples_left_over)
        .def_readonly("cpis_before", &framer_totals::cpis_before);
    bind_stage(module, "pulse_framer", "Cuts a sample stream into receive windows.",
               &pulse_framer::make, "pulses"_a, "format"_a = "", "interleave"_a = "ports",
               "swap_iq"_a = false, "gains"_a = complex_taps{}, "first_cpi"_a = 0, "cpis"_a = 0)
        .def_static("input_ports", &pulse_framer::input_ports, "pulses"_a, "format"_a,
                    "interleave"_a)
        .def("start_over", &pulse_framer::start_over)
        .def("set_time_origin", &pulse_framer::set_time_origin, "seconds"_a)
        .def("totals", &pulse_framer::totals)
        .def("dropped", &pulse_framer::dropped, "cpi"_a);
}

} // namespace gr::gpuradar::bindings
