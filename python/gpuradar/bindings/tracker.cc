// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/tracker.h>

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
    py::class_<tracker>(module, "tracker", "Follows objects in the plane from look to look.")
        .def(py::init([](double look_s, double range_sigma_m, double azimuth_sigma_deg,
                         double range_rate_sigma_mps, double max_speed_mps, double max_turn_deg_s,
                         double max_acceleration_mps2, double max_gap_s,
                         double detection_probability, std::optional<double> false_targets) {
                 return tracker({look_s, range_sigma_m, azimuth_sigma_deg, range_rate_sigma_mps,
                                 max_speed_mps, max_turn_deg_s, max_acceleration_mps2, max_gap_s,
                                 detection_probability, false_targets});
             }),
             py::kw_only(), "look_s"_a, "range_sigma_m"_a, "azimuth_sigma_deg"_a,
             "range_rate_sigma_mps"_a, "max_speed_mps"_a, "max_turn_deg_s"_a,
             "max_acceleration_mps2"_a, "max_gap_s"_a,
             "detection_probability"_a = tracker_settings().detection_probability,
             "false_targets_per_look"_a = py::none())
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
}

} // namespace gr::gpuradar::bindings
