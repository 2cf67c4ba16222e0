// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/leakage_lock.h>
#include <gnuradio/gpuradar/pulse_train.h>
#include <gnuradio/gpuradar/radio_monitor.h>
#include <gnuradio/gpuradar/sigmf_sink.h>

#include <pybind11/functional.h>

namespace gr::gpuradar::bindings {

void bind_radio(py::module& module)
{
    bind_block(module, "pulse_train", "A transmitter's samples, as timed bursts or one train.",
               &pulse_train::make, "pulses"_a, "waveform"_a, "mode"_a = "bursts",
               "start_time"_a = 0.0, "amplitude"_a = 0.7, "cpis"_a = 0, "format"_a = "fc32",
               "length_tag"_a = "")
        .def("set_start_time", &pulse_train::set_start_time, "seconds"_a)
        .def("set_waveform", &pulse_train::set_waveform, "waveform"_a, "at_cpi"_a = next_cpi,
             without_gil())
        .def("set_tuner", &pulse_train::set_tuner, "tune"_a)
        .def("set_mode", &pulse_train::set_mode, "mode"_a)
        .def("set_radio_rate", &pulse_train::set_radio_rate, "hertz"_a)
        .def("burst_length", &pulse_train::burst_length);

    py::class_<radio_totals>(module, "radio_totals")
        .def_readonly("samples", &radio_totals::samples)
        .def_readonly("late_bursts", &radio_totals::late_bursts)
        .def_readonly("underflows", &radio_totals::underflows)
        .def_readonly("packets_lost", &radio_totals::packets_lost)
        .def_readonly("late_start", &radio_totals::late_start)
        .def_readonly("clipped", &radio_totals::clipped)
        .def_readonly("peak", &radio_totals::peak)
        .def_readonly("overflows", &radio_totals::overflows)
        .def_readonly("cpis_spoiled", &radio_totals::cpis_spoiled)
        .def_readonly("told_too_late", &radio_totals::told_too_late)
        .def_readonly("sample_rate", &radio_totals::sample_rate);
    bind_block(module, "radio_monitor", "Starts a radio's stream at pulse 0, and watches over it.",
               &radio_monitor::make, "pulses"_a, "format"_a = "sc16", "start_time"_a = -1.0,
               "cpis"_a = 0, "timeout"_a = 10.0)
        .def("set_start_time", &radio_monitor::set_start_time, "seconds"_a)
        .def("totals", &radio_monitor::totals)
        .def("warnings", &radio_monitor::warnings)
        .def("set_transmit_wait", &radio_monitor::set_transmit_wait, "seconds"_a)
        .def("set_radio_rate", &radio_monitor::set_radio_rate, "hertz"_a);

    bind_block(module, "leakage_lock", "Times a stream by the transmitter's leakage.",
               &leakage_lock::make, "pulses"_a, "waveform"_a, "format"_a = "fc32",
               "threshold_db"_a = 20.0, "if_frequency"_a = 0.0)
        .def("locks", &leakage_lock::locks);

    bind_block(module, "sigmf_sink", "Records a radio's samples as SigMF.", &sigmf_sink::make,
               "pulses"_a, "path"_a, "format"_a = "sc16")
        .def("set_tuned_frequency", &sigmf_sink::set_tuned_frequency, "hertz"_a);
}

} // namespace gr::gpuradar::bindings
