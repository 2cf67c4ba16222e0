// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/cfar.h>
#include <gnuradio/gpuradar/clutter_map.h>
#include <gnuradio/gpuradar/cpi_merger.h>
#include <gnuradio/gpuradar/monopulse.h>
#include <gnuradio/gpuradar/plot_extractor.h>
#include <gnuradio/gpuradar/range_merger.h>
#include <gnuradio/gpuradar/report_joiner.h>

namespace gr::gpuradar::bindings {

namespace {

// bind_block takes the placement last.
cfar::sptr make_cfar(const layout& input, const std::string& kind, double pfa,
                     std::optional<int> train_range, std::optional<int> guard_range,
                     int train_doppler, int guard_doppler, const std::string& multiplier,
                     double os_rank, int capacity, bool mask, bool threshold, bool spiky_clutter,
                     double min_speed_mps, const antenna& pointing, const placement& where)
{
    return cfar::make(input, kind, pfa, train_range, guard_range, train_doppler, guard_doppler,
                      multiplier, os_rank, capacity, mask, threshold, where, spiky_clutter,
                      min_speed_mps, pointing);
}

} // namespace

void bind_detectors(py::module& module)
{
    bind_stage(module, "cfar", "Constant-false-alarm-rate detection.", &make_cfar, "input"_a,
               "kind"_a = "go", "pfa"_a = 1e-6, "train_range"_a = py::none(),
               "guard_range"_a = py::none(), "train_doppler"_a = 0, "guard_doppler"_a = 0,
               "multiplier"_a = "exact", "os_rank"_a = 0.75, "capacity"_a = 0, "mask"_a = false,
               "threshold"_a = false, "spiky_clutter"_a = false, "min_speed_mps"_a = 0.0,
               "antenna"_a = antenna())
        .def_static("searched_bins", &cfar::searched_bins, "input"_a, "min_speed_mps"_a)
        .def_static("spiky_region", &cfar::spiky_region, "first"_a, "last"_a)
        .def_static("window_cells", &cfar::window_cells, "input"_a, "train_range"_a = py::none(),
                    "guard_range"_a = py::none(), "train_doppler"_a = 0, "guard_doppler"_a = 0)
        .def_static(
            "why_not_fused",
            [](const layout& input, const std::string& kind, const std::array<int, 4>& cells,
               const std::string& backend, int device) {
                return cfar::why_not_fused(input, kind, cells, {backend, device});
            },
            "input"_a, "kind"_a, "cells"_a, "backend"_a = "auto", "device"_a = 0)
        .def("was_fused", &cfar::was_fused)
        .def("multiplier", &cfar::multiplier, "row"_a, "cell"_a)
        .def("set_pfa", &cfar::set_pfa, "pfa"_a, "at_cpi"_a = next_cpi, without_gil())
        .def("set_range_filters", &cfar::set_range_filters, "filters"_a, "at_cpi"_a = next_cpi,
             without_gil());
    bind_stage(module, "clutter_map", "Detects slow targets from scan to scan.", &clutter_map::make,
               "input"_a, "pfa"_a = 1e-6, "weight"_a = 0.125, "doppler_bins"_a = 2,
               "censor_scans"_a = 8, "freeze_after_scans"_a = 0, "antenna"_a = antenna(),
               "capacity"_a = 0)
        .def_static("memory", &clutter_map::memory, "input"_a, "doppler_bins"_a, "antenna"_a)
        .def("set_pfa", &clutter_map::set_pfa, "pfa"_a, "at_cpi"_a = next_cpi, without_gil())
        .def("set_frozen", &clutter_map::set_frozen, "frozen"_a, "at_cpi"_a = next_cpi,
             without_gil());
    bind_stage(module, "report_joiner", "Makes one report of several on the same CPI.",
               &report_joiner::make, "inputs"_a);
    bind_stage(module, "cpi_merger", "Puts the CPIs of lanes back in order.", &cpi_merger::make,
               "inputs"_a, "framers"_a = py::list(), "unbroken"_a = false);
    bind_stage(module, "range_merger", "Makes whole maps of lanes' parts.", &range_merger::make,
               "inputs"_a);
    bind_stage(module, "plot_extractor", "Turns detections into one plot for each target.",
               &plot_extractor::make, "input"_a, "resolve_db"_a = 3.0, "reject_sidelobes"_a = true,
               "antenna"_a = antenna())
        .def_static("noise_reach", &plot_extractor::noise_reach, "pulse_samples"_a)
        .def("set_range_filters", &plot_extractor::set_range_filters, "filters"_a,
             "at_cpi"_a = next_cpi, without_gil());
    bind_stage(module, "monopulse", "Adds each plot's angles off boresight.", &monopulse::make,
               "input"_a, "azimuth_slope"_a = 0.0, "elevation_slope"_a = 0.0,
               "azimuth_curve"_a = monopulse_curve{}, "elevation_curve"_a = monopulse_curve{},
               "azimuth_calibration"_a = 1.0, "elevation_calibration"_a = 1.0);
}

} // namespace gr::gpuradar::bindings
