// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

namespace gr::gpuradar::bindings {

void bind_limits(py::module& module)
{
    const py::module all = module.def_submodule("_limits", "The values of limits.h.");
    all.attr("CHANNELS") = limits::channels;
    all.attr("ROWS") = limits::rows;
    all.attr("CELLS") = limits::cells;
    all.attr("CPI_SAMPLES") = limits::cpi_samples;
    all.attr("REPORT_RECORDS") = limits::report_records;
    all.attr("PACKET_BYTES") = limits::packet_bytes;
    all.attr("LANES") = limits::lanes;
    all.attr("PRFS") = limits::prfs;
    all.attr("DECIMATION") = limits::decimation;
    all.attr("DESIGNED_DDC_TAPS") = limits::designed_ddc_taps;
    all.attr("GIVEN_DDC_TAPS") = limits::given_ddc_taps;
    all.attr("MISMATCHED_TAPS") = limits::mismatched_taps;
    all.attr("CHIPS") = limits::chips;
    all.attr("CANCELLER_PULSES") = limits::canceller_pulses;
    all.attr("FIR_BANK") = limits::fir_bank;
    all.attr("CFAR_REACH") = limits::cfar_reach;
    all.attr("INTEGRATED_CPIS") = limits::integrated_cpis;
    all.attr("ZONES") = limits::zones;
    all.attr("ZONED_BEAMS") = limits::zoned_beams;
    all.attr("SCANS") = limits::scans;
    all.attr("ANTENNA_POSITIONS") = limits::antenna_positions;
    all.attr("DWELL_CPIS") = limits::dwell_cpis;
    all.attr("LEAST_PFA") = limits::least_pfa;
    all.attr("MOST_PFA") = limits::most_pfa;
    all.attr("LEAST_RATE") = limits::least_rate;
    all.attr("MOST_RATE") = limits::most_rate;
    all.attr("FREQUENCY") = limits::frequency;
    all.attr("DELAY") = limits::delay;
    all.attr("STEERING_VALUES") = limits::steering_values;

    py::class_<stream_memory>(module, "_stream_memory")
        .def_readonly("cpi", &stream_memory::cpi)
        .def_readonly("ring", &stream_memory::ring)
        .def_readonly("upload", &stream_memory::upload);
    module.def("_memory_of", &memory_of, "stream"_a, "gpu_memory"_a = 0);
}

} // namespace gr::gpuradar::bindings
