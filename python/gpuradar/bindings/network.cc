// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/cpi_packets.h>

namespace gr::gpuradar::bindings {

void bind_network(py::module& module)
{
    module.def("packet_size", &packet_size, "stream"_a, "The bytes in a packet of one CPI.");
    py::class_<link_totals>(module, "link_totals")
        .def_readonly("cpis", &link_totals::cpis)
        .def_readonly("cpis_lost", &link_totals::cpis_lost)
        .def_readonly("gaps", &link_totals::gaps)
        .def_readonly("restarts", &link_totals::restarts);
    bind_block(module, "cpi_packer", "Packs each CPI into one item, for a network link.",
               &cpi_packer::make, "input"_a);
    bind_block(module, "cpi_unpacker", "Unpacks CPIs, and counts those that the link lost.",
               &cpi_unpacker::make, "output"_a)
        .def("totals", &cpi_unpacker::totals);
}

} // namespace gr::gpuradar::bindings
