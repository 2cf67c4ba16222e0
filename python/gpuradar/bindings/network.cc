// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuradar/cpi_packets.h>

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>

namespace gr::gpuradar::bindings {

void bind_network(py::module& module)
{
    module.def("packet_size", &packet_size, "stream"_a, "The bytes in a packet of one CPI.");
    py::class_<link_totals>(module, "link_totals")
        .def_readonly("cpis", &link_totals::cpis)
        .def_readonly("cpis_lost", &link_totals::cpis_lost)
        .def_readonly("gaps", &link_totals::gaps)
        .def_readonly("restarts", &link_totals::restarts)
        .def_readonly("silences", &link_totals::silences);
    bind_block(module, "cpi_packer", "Packs each CPI into one item, for a network link.",
               &cpi_packer::make, "input"_a);
    bind_block(module, "cpi_unpacker", "Unpacks CPIs, and counts those that the link lost.",
               &cpi_unpacker::make, "output"_a)
        .def("totals", &cpi_unpacker::totals);

    // What GNU Radio doesn't tell a Python block that waits.
    module.def(
        "_has_ended", [](const gr::block& block) { return block.detail()->done(); }, "block"_a,
        "Whether the block's stream came to its end, and wasn't cut by stop() or lock().");
    module.def(
        "_is_unread",
        [](const gr::block& block) {
            const gr::buffer_sptr output = block.detail()->output(0);
            const gr::thread::scoped_lock lock(*output->mutex());
            return output->done();
        },
        "block"_a, "Whether the reader of the block's output has ended.");
    module.def(
        "_is_told_to_stop", [] { return boost::this_thread::interruption_requested(); },
        "Whether the flowgraph of the block on this thread has been stopped meanwhile.");
}

} // namespace gr::gpuradar::bindings
