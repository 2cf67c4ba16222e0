// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/angle_finder.h>
#include <gnuradio/gpuradar/beamformer.h>
#include <gnuradio/gpuradar/change_together.h>
#include <gnuradio/gpuradar/ddc.h>
#include <gnuradio/gpuradar/integration.h>
#include <gnuradio/gpuradar/mtd.h>
#include <gnuradio/gpuradar/mtd_fir.h>
#include <gnuradio/gpuradar/mti.h>
#include <gnuradio/gpuradar/power_sum.h>
#include <gnuradio/gpuradar/pulse_compression.h>
#include <gnuradio/gpuradar/range_fft.h>
#include <gnuradio/gpuradar/stream_ddc.h>
#include <gnuradio/gpuradar/turn_splitter.h>

#include <pybind11/functional.h>

namespace gr::gpuradar::bindings {

namespace {

// bind_block takes the placement last.
ddc::sptr make_ddc(const layout& input, double if_frequency, int decimation, double bandwidth,
                   const real_taps& taps, const std::string& phase, const std::string& sweep,
                   const placement& where)
{
    return ddc::make(input, if_frequency, decimation, bandwidth, taps, phase, where, sweep);
}

stream_ddc::sptr make_stream_ddc(double sample_rate, double if_frequency, int decimation,
                                 const std::string& type, double bandwidth, const real_taps& taps,
                                 int channels, const std::string& sweep, const placement& where)
{
    return stream_ddc::make(sample_rate, if_frequency, decimation, type, bandwidth, taps, channels,
                            where, sweep);
}

range_fft::sptr make_range_fft(const layout& input, const waveform& sweep,
                               const std::string& window, double sidelobe_db, bool remove_mean,
                               bool dechirp, bool triangle, const placement& where)
{
    return range_fft::make(input, sweep, window, sidelobe_db, where, remove_mean, dechirp,
                           triangle);
}

pulse_compression::sptr make_compression(const layout& input, const waveform& pulse,
                                         const std::string& window, double sidelobe_db,
                                         int mismatched_taps, int main_lobe, int max_length,
                                         bool fused, std::optional<double> min_range_m,
                                         std::optional<double> max_range_m, bool blanking,
                                         const placement& where)
{
    return pulse_compression::make(input, pulse, window, sidelobe_db, mismatched_taps, main_lobe,
                                   max_length, fused, where, min_range_m, max_range_m, blanking);
}

mtd::sptr make_mtd(const layout& input, const std::string& window, double sidelobe_db, int bins,
                   int canceller_pulses, const real_taps& canceller_taps, const std::string& output,
                   int central_bins, bool fused, const real_taps& range_walk_mps, bool remove_mean,
                   const placement& where)
{
    return mtd::make(input, window, sidelobe_db, bins, canceller_pulses, canceller_taps, output,
                     central_bins, fused, where, range_walk_mps, remove_mean);
}

} // namespace

void bind_stages(py::module& module)
{
    module.def(
        "change_together", &change_together, "setters"_a, "at_cpi"_a = next_cpi, without_gil(),
        "Calls setters(). Its changes all hold from the CPI that is returned, or none does.");
    module.attr("_NEXT_CPI") = next_cpi;
    const real_taps no_taps;
    const std::vector<complex_taps> no_matrix;

    bind_stage(module, "ddc", "Mixes, filters and decimates pulses.", &make_ddc, "input"_a,
               "if_frequency"_a, "decimation"_a, "bandwidth"_a = 0.0, "taps"_a = no_taps,
               "phase"_a = "continuous", "sweep"_a = "none");
    bind_block(module, "stream_ddc", "Mixes, filters and decimates a plain stream.",
               &make_stream_ddc, "sample_rate"_a, "if_frequency"_a, "decimation"_a,
               "type"_a = "float32", "bandwidth"_a = 0.0, "taps"_a = no_taps, "channels"_a = 1,
               "sweep"_a = "none");
    bind_stage(module, "beamformer", "Forms beams from channels.", &beamformer::make, "input"_a,
               "spacing"_a = 0.0, "angles_deg"_a = no_taps, "window"_a = "rect",
               "sidelobe_db"_a = 35.0, "weights"_a = no_matrix)
        .def("weights", &beamformer::weights)
        .def("set_weights", &beamformer::set_weights, "weights"_a, "at_cpi"_a = next_cpi,
             without_gil());
    bind_stage(module, "pulse_compression", "Correlates each pulse with the waveform's filter.",
               &make_compression, "input"_a, "waveform"_a, "window"_a = "auto",
               "sidelobe_db"_a = 35.0, "mismatched_taps"_a = 0, "main_lobe"_a = 0,
               "max_length"_a = 0, "fused"_a = true, "min_range_m"_a = py::none(),
               "max_range_m"_a = py::none(), "blanking"_a = false)
        .def("set_waveform", &pulse_compression::set_waveform, "waveform"_a, "at_cpi"_a = next_cpi,
             without_gil());
    bind_stage(module, "range_fft", "Turns FMCW beat signals into range cells.", &make_range_fft,
               "input"_a, "waveform"_a, "window"_a = "hamming", "sidelobe_db"_a = 35.0,
               "remove_mean"_a = false, "dechirp"_a = false, "triangle"_a = false);
    bind_stage(module, "turn_splitter", "Sorts pulses that take turns into channels.",
               &turn_splitter::make, "input"_a, "turns"_a, "channels"_a = std::vector<int>{});
    bind_stage(module, "power_sum", "The mean power of several channels' maps.", &power_sum::make,
               "input"_a, "channels"_a = 1);
    bind_stage(module, "integration", "The mean power of each group of maps.", &integration::make,
               "input"_a, "cpis"_a);
    bind_stage(module, "angle_finder", "Gives each plot its angles in an array.",
               &angle_finder::make, "inputs"_a, "receivers"_a, "transmitters"_a = antenna_places{},
               "polarity"_a = no_taps);
    bind_stage(module, "mti", "A pulse canceller.", &mti::make, "input"_a, "pulses"_a = 3,
               "taps"_a = no_taps);
    bind_stage(module, "mtd", "Doppler filtering by a windowed FFT.", &make_mtd, "input"_a,
               "window"_a = "hamming", "sidelobe_db"_a = 35.0, "bins"_a = 0,
               "canceller_pulses"_a = 0, "canceller_taps"_a = no_taps, "output"_a = "power",
               "central_bins"_a = -1, "fused"_a = true, "range_walk_mps"_a = no_taps,
               "remove_mean"_a = false)
        .def_static("range_reach", &mtd::range_reach, "map"_a)
        .def_static("fold_walk", &mtd::fold_walk, "map"_a);
    bind_stage(module, "mtd_fir", "Doppler filtering by a bank of FIR filters.", &mtd_fir::make,
               "input"_a, "clutter_width_mps"_a = 0.0, "clutter_to_noise_db"_a = 50.0,
               "sidelobe_db"_a = 35.0, "bins"_a = 0, "matrix"_a = no_matrix,
               "canceller_pulses"_a = 0, "canceller_taps"_a = no_taps, "output"_a = "power");
}

} // namespace gr::gpuradar::bindings
