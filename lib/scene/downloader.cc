// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/downloader.h"

#include <gnuradio/block_detail.h>

namespace gr::gpuradar::simulation {

downloader::downloader(const std::shared_ptr<engine::processor>& gpu, const layout& pulses,
                       int slots)
    : d_channels(pulses.channels), d_sample_size(pulses.sample_size()),
      d_slots(gpu, pulses.channels, pulses.rows, pulses.item_size(), slots),
      d_copies(gpu->make_queue()), d_drawn(gpu->make_marker())
{
}

void downloader::start(const gr::block& block)
{
    std::vector<gr::buffer_sptr> rings(d_channels);
    for (int port = 0; port < d_channels; ++port)
        rings[port] = block.detail()->output(port);
    d_rings.renew(rings, d_slots.processor());
}

std::vector<std::byte*> downloader::from(size_t first) const
{
    std::vector<std::byte*> places(d_channels);
    for (int channel = 0; channel < d_channels; ++channel)
        places[channel] = d_slots.slot(channel, 0) + first * d_sample_size;
    return places;
}

void downloader::copy(size_t first, size_t count, const gr_vector_void_star& to, size_t place)
{
    d_slots.processor().kernels().place(*d_drawn);
    d_copies->wait_for(*d_drawn);
    const size_t bytes = count * d_sample_size;
    for (int channel = 0; channel < d_channels; ++channel)
        d_copies->copy({static_cast<std::byte*>(to[channel]) + place * d_sample_size, bytes,
                        d_slots.slot(channel, 0) + first * d_sample_size, bytes, bytes, 1});
}

} // namespace gr::gpuradar::simulation
