// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/plot_export.h>

namespace gr::gpuradar::bindings {

void bind_exports(py::module& module)
{
    bind_block(module, "json_sink", "Writes and publishes reports as JSON lines.", &json_sink::make,
               "plots"_a, "path"_a = "", "start_time"_a = py::none());

    py::class_<asterix_totals>(module, "asterix_totals")
        .def_readonly("plots", &asterix_totals::plots)
        .def_readonly("out_of_range", &asterix_totals::out_of_range)
        .def_readonly("too_fast", &asterix_totals::too_fast)
        .def_readonly("without_azimuth", &asterix_totals::without_azimuth)
        .def_readonly("repeated", &asterix_totals::repeated);
    py::class_<site>(module, "site", "Where a radar stands, on WGS 84.")
        .def(py::init<double, double>(), "latitude_deg"_a, "longitude_deg"_a);
    asterix_sink::sptr (*const make)(const layout&, const std::string&, std::optional<double>, int,
                                     int, bool, const antenna&, std::optional<site>,
                                     const placement&) = &asterix_sink::make;
    bind_block(module, "asterix_sink", "Writes and publishes plots, targets or tracks as ASTERIX.",
               make, "plots"_a, "path"_a = "", "start_time"_a = py::none(), "sac"_a = 0,
               "sic"_a = 0, "simulated"_a = false, "antenna"_a = antenna(), "site"_a = py::none())
        .def("totals", &asterix_sink::totals);
}

} // namespace gr::gpuradar::bindings
