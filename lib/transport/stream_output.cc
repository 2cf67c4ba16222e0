// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/stream_output.h"

#include "core/checks.h"

#include <gnuradio/block_detail.h>

#include <utility>

namespace gr::gpuradar::transport {

stream_output::stream_output(gr::block& block, std::shared_ptr<engine::processor> processor,
                             layout stream, int first_port, int slots, bool on_host)
    : d_block(block), d_processor(std::move(processor)), d_stream(std::move(stream)),
      d_first_port(first_port), d_slots(slots)
{
    d_stream.validate();
    if (d_processor->has_own_memory() && !on_host && !d_stream.is_report())
        d_device = std::make_shared<slab>(d_processor, d_stream, slots);
    else
        engine::check_host_memory(cpi_bytes(d_stream) * slots);
    d_rows.channel.resize(d_stream.ports());
    d_rows.pitch = d_device ? d_device->pitch() : d_stream.item_size();
}

ring_plan stream_output::plan(int port) const
{
    return {d_stream.items_per_cpi(), d_slots, d_device, port};
}

void stream_output::start()
{
    d_cpis_written = 0;
    d_next_cpi.reset();
    size_t held = 0;
    std::vector<gr::buffer_sptr> on_host;
    d_connected = std::clamp(d_block.detail()->noutputs() - d_first_port, 0, d_stream.ports());
    for (int port = 0; port < d_connected; ++port) {
        const gr::buffer_sptr buffer = d_block.detail()->output(d_first_port + port);
        auto* ours = dynamic_cast<ring*>(buffer.get());
        require(ours != nullptr,
                "the reader of output {} has replaced its buffer with a custom one; put a stock "
                "Copy block between them",
                d_first_port + port);
        held = std::max<size_t>(held, ours->bufsize() / d_stream.items_per_cpi());
        if (ours->survey_readers() && d_device) {
            d_downloads.push_back(port);
            on_host.push_back(buffer);
        }
    }
    d_pinned.renew(on_host, *d_processor);
    d_indices.assign(held + 2, 0);
    if (!d_downloads.empty()) {
        d_copies = d_processor->make_queue();
        d_written = d_processor->make_marker();
    }
    if (!d_device && d_connected < d_stream.ports())
        d_discard = d_processor->allocate(d_rows.pitch * d_stream.items_per_cpi() * d_slots);
}

void stream_output::stop()
{
    d_downloads.clear();
    d_discard.reset();
}

bool stream_output::leave_blank(int cpis, bool allowed)
{
    if (!d_device)
        return false;
    for (int port = d_first_port; allowed && port < d_first_port + d_connected; ++port)
        allowed = dynamic_cast<ring&>(*d_block.detail()->output(port)).would_be_skipped();
    d_device->set_blank(slot(), cpis, allowed);
    return allowed;
}

int stream_output::items_in_use() const
{
    int most = 0;
    for (int port = d_first_port; port < d_first_port + d_connected; ++port)
        most = std::max(most, static_cast<ring&>(*d_block.detail()->output(port)).items_in_use());
    return most;
}

int stream_output::room(int cpis) const
{
    return d_device ? std::min(cpis, d_slots - slot()) : cpis;
}

const engine::cube& stream_output::rows(const gr_vector_void_star& pointers)
{
    for (int port = 0; port < d_stream.ports(); ++port)
        d_rows.channel[port] = d_device ? d_device->slot(port, slot())
                               : port < d_connected
                                   ? static_cast<std::byte*>(pointers[d_first_port + port])
                                   : d_discard.get();
    return d_rows;
}

void stream_output::download(const gr_vector_void_star& pointers, int cpis)
{
    d_processor->kernels().place(*d_written);
    d_copies->wait_for(*d_written);
    const size_t width = d_stream.item_size();
    for (const int port : d_downloads)
        d_copies->copy({static_cast<std::byte*>(pointers[d_first_port + port]), width,
                        d_device->slot(port, slot()), d_device->pitch(), width,
                        size_t{1} * cpis * d_stream.rows});
    d_copies->drain();
}

void stream_output::produce(const gr_vector_void_star& pointers, const engine::batch& cpis)
{
    if (!d_downloads.empty())
        download(pointers, cpis.count);
    const int items = d_stream.items_per_cpi();
    for (int i = 0; i < cpis.count; ++i)
        d_indices[(d_cpis_written + i) % d_indices.size()] = cpis.index(i);
    const uint64_t pulse = d_pulse ? d_pulse->id : 0;
    const bool needs_tag = std::exchange(d_tagged_pulse, pulse) != pulse ||
                           d_next_cpi != cpis.first || d_tagged_lacking != d_lacking;
    d_tagged_lacking = d_lacking;
    for (int port = d_first_port; port < d_first_port + d_connected; ++port) {
        if (needs_tag)
            d_block.detail()->add_item_tag(port, cpi_tag::write(d_stream, cpis.first,
                                                                d_cpis_written * items,
                                                                d_pulse.get(), d_lacking));
        d_block.produce(port, cpis.count * items);
    }
    d_cpis_written += cpis.count;
    d_next_cpi = cpis.first + uint64_t{1} * cpis.count * d_stream.cpi_stride();
}

uint64_t stream_output::cpi_after(uint64_t items) const
{
    const uint64_t cpis = items / d_stream.items_per_cpi();
    return cpis == 0 ? 0 : d_indices[(cpis - 1) % d_indices.size()] + 1;
}

} // namespace gr::gpuradar::transport
