// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/upstream.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar::transport {

upstream::upstream(const gr::block& block, int port)
{
    gr::buffer_reader_sptr reader = block.detail()->input(port);
    for (double scale = 1;;) {
        d_hops.push_back({reader, static_cast<int>(reader->link()->history()) - 1, scale});
        const gr::block_sptr writer = reader->buffer()->link();
        const gr::block_detail_sptr ports = writer->detail();
        if (ports->ninputs() == 0) {
            d_source = ports;
            d_source_id = writer->unique_id();
            return;
        }
        // With as many inputs as outputs, each output is taken to come from its own input.
        int input = 0;
        if (ports->ninputs() == ports->noutputs())
            while (ports->output(input) != reader->buffer())
                ++input;
        else if (ports->ninputs() > 1)
            d_single = false;
        reader = ports->input(input);
        scale *= writer->relative_rate();
    }
}

bool upstream::source_has_ended() const
{
    const gr::block_detail_sptr ports = d_source.lock();
    return !ports || ports->done();
}

double upstream::unread() const
{
    double items = 0;
    for (const hop& each : d_hops)
        if (const gr::buffer_reader_sptr reader = each.reader.lock()) {
            const gr::thread::scoped_lock lock(*reader->mutex());
            items += each.scale * (reader->items_available() - each.history);
        }
    return items;
}

double upstream::history() const
{
    double items = 0;
    for (const hop& each : d_hops)
        items += each.scale * each.history;
    return items;
}

} // namespace gr::gpuradar::transport
