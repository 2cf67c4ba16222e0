// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/blanker.h>

namespace gr::gpuradar::bindings {

void bind_blanker(py::module& module)
{
    py::class_<blanker_totals>(module, "blanker_totals")
        .def_readonly("samples", &blanker_totals::samples)
        .def_readonly("blanked", &blanker_totals::blanked);
    bind_stage(module, "blanker", "Takes other radars' pulses and sweeps out of receive windows.",
               &blanker::make, "input"_a, "threshold_db"_a = 10.0)
        .def("totals", &blanker::totals)
        .def("count_from", &blanker::count_from, "cpi"_a);
}

} // namespace gr::gpuradar::bindings
