// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/adaptive.h>

namespace gr::gpuradar::bindings {

void bind_adaptive(py::module& module)
{
    py::class_<adapted_weights>(module, "adapted_weights")
        .def_readonly("cpi", &adapted_weights::cpi)
        .def_property_readonly("values", [](const adapted_weights& own) {
            const auto size = static_cast<int>(own.values.size()) / own.beams / own.rows;
            return py::array_t<std::complex<double>>({own.beams, own.rows, size},
                                                     own.values.data());
        });
    bind_stage(module, "adaptive_weights", "Finds MVDR's or STAP's weights for each CPI.",
               &adaptive_weights::make, "input"_a, "spacing"_a = 0.0,
               "angles_deg"_a = std::vector<double>{}, "window"_a = "rect", "sidelobe_db"_a = 35.0,
               "weights"_a = std::vector<complex_taps>{}, "loading_db"_a = py::none(),
               "doppler_bins"_a = 3)
        .def_static("usual_loading_db", &adaptive_weights::usual_loading_db, "input"_a)
        .def("adapted", &adaptive_weights::adapted)
        .def("weights", &adaptive_weights::weights)
        .def("set_weights", &adaptive_weights::set_weights, "weights"_a, "at_cpi"_a = next_cpi,
             without_gil());
    bind_stage(module, "beam_mixer", "Forms beams with a stream of weights.", &beam_mixer::make,
               "inputs"_a);
    bind_stage(module, "beam_angles", "Gives plots in adapted beams their azimuths.",
               &beam_angles::make, "inputs"_a, "across_m"_a, "polarity"_a = std::vector<int>{});
}

} // namespace gr::gpuradar::bindings
