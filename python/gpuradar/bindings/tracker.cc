// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/target_former.h>
#include <gnuradio/gpuradar/target_tracker.h>

namespace gr::gpuradar::bindings {
namespace {

using target_rows = py::array_t<double, py::array::c_style | py::array::forcecast>;

std::vector<tracker_target> targets_in(const target_rows& rows)
{
    if (rows.size() == 0)
        return {};
    if (rows.ndim() != 2 || rows.shape(1) != 4)
        throw std::invalid_argument(
            "targets must be rows of time_s, range_m, azimuth_deg and range_rate_mps");
    const auto at = rows.unchecked<2>();
    std::vector<tracker_target> targets;
    targets.reserve(rows.shape(0));
    for (py::ssize_t row = 0; row < rows.shape(0); ++row)
        targets.push_back({at(row, 0), at(row, 1), at(row, 2), at(row, 3)});
    return targets;
}

py::array records_of(const std::vector<track>& tracks)
{
    return py::array_t<track>(static_cast<py::ssize_t>(tracks.size()), tracks.data());
}

} // namespace

void bind_tracker(py::module& module)
{
    PYBIND11_NUMPY_DTYPE(track, number, east_m, north_m, east_mps, north_mps, turn_deg_s,
                         position_sigma_m, targets, misses);
    py::class_<tracker_settings>(module, "tracker_settings")
        .def(py::init<double, double, double, double, double, double, double, double, double,
                      std::optional<double>>(),
             py::kw_only(), "look_s"_a, "range_sigma_m"_a, "azimuth_sigma_deg"_a,
             "range_rate_sigma_mps"_a, "max_speed_mps"_a, "max_turn_deg_s"_a,
             "max_acceleration_mps2"_a, "max_gap_s"_a,
             "detection_probability"_a = tracker_settings().detection_probability,
             "false_targets_per_look"_a = py::none());
    py::class_<tracker>(module, "tracker", "Follows objects in the plane from look to look.")
        .def(py::init([](const py::kwargs& keys) {
                 return tracker(py::type::of<tracker_settings>()(**keys).cast<tracker_settings>());
             }),
             "Takes the keywords of tracker_settings.")
        .def(
            "look",
            [](tracker& self, double end_s, const target_rows& targets) {
                return records_of(self.look(end_s, targets_in(targets)));
            },
            "end_s"_a, "targets"_a,
            "Takes a look's targets, as rows of time_s, range_m, azimuth_deg and range_rate_mps "
            "(NaN if unknown), and returns the confirmed tracks at its end.")
        .def(
            "tracks_at",
            [](const tracker& self, double time_s) { return records_of(self.tracks_at(time_s)); },
            "time_s"_a, "The confirmed tracks, predicted to a time after the last look.")
        .def("held", &tracker::held,
             "How many tracks are in memory: tentative, confirmed and lost.")
        .def_readonly_static("most_targets", &tracker::most_targets)
        .def_readonly_static("most_range_m", &tracker::most_range_m);

    bind_stage(module, "target_former", "Makes one target of an object's plots in a look.",
               &target_former::make, "input"_a, "antenna"_a = antenna(), "beamwidth_deg"_a = 0.0,
               "max_range_m"_a = 0.0, "max_speed_mps"_a = 0.0, "agree"_a = 0, "min_plots"_a = 1,
               "size_m"_a = 0.0)
        .def_static("agreeing", &target_former::agreeing, "input"_a, "max_range_m"_a);
    bind_stage(module, "target_tracker", "Reports the tracks at the end of each look.",
               &target_tracker::make, "input"_a, "settings"_a);
}

} // namespace gr::gpuradar::bindings
