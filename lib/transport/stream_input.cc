// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/stream_input.h"

#include "design/checks.h"
#include "transport/cpi_tags.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar::transport {

stream_input::stream_input(gr::block& block, std::shared_ptr<engine::lane> lane, layout stream,
                           int first_port, bool on_host)
    : d_block(block), d_lane(std::move(lane)), d_stream(std::move(stream)),
      d_first_port(first_port),
      d_on_host(on_host || d_stream.is_report() || !d_lane->has_own_memory())
{
    d_stream.validate();
    d_rows.channel.resize(d_stream.ports());
}

size_t stream_input::items_wanted() const
{
    return size_t{1} * d_stream.items_per_cpi() * upload_cpis(*d_lane, cpi_bytes(d_stream));
}

gr::buffer_reader& stream_input::reader(int port) const
{
    return *d_block.detail()->input(d_first_port + port);
}

const ring* stream_input::device_ring(const gr::buffer_reader& input) const
{
    const auto* source = dynamic_cast<const ring*>(input.buffer().get());
    if (d_on_host || source == nullptr || !source->plan().device)
        return nullptr;
    const slab& slots = *source->plan().device;
    const bool usable =
        slots.rows() == d_stream.rows && slots.lane().backend() == d_lane->backend();
    return usable ? source : nullptr;
}

bool stream_input::reads_device_side(const gr::buffer_reader& input) const
{
    for (int port = 0; port < d_stream.ports(); ++port)
        if (&reader(port) == &input)
            return device_ring(input) != nullptr;
    return false;
}

void stream_input::start()
{
    d_cpis_read = 0;
    d_next_cpi = d_stream.share.cpi_first;
    d_rows.pitch = d_stream.item_size();
    d_direct = device_ring(reader(0));
    for (int port = 0; port < d_stream.ports() && d_direct != nullptr; ++port) {
        const ring* source = device_ring(reader(port));
        if (source == nullptr || source->plan().device != d_direct->plan().device ||
            source->plan().channel != d_direct->plan().channel + port ||
            &source->plan().device->lane() != d_lane.get())
            d_direct = nullptr;
    }
    if (d_on_host || d_direct != nullptr)
        return;

    d_staging.emplace(slab(d_lane, d_stream, 2 * upload_cpis(*d_lane, cpi_bytes(d_stream))));
    for (int port = 0; port < d_stream.ports(); ++port) {
        copied_port& copied = d_copied.emplace_back();
        copied.source = device_ring(reader(port));
        if (copied.source != nullptr)
            copied.written = copied.source->plan().device->lane().make_marker();
        else
            copied.host.emplace(reader(port).buffer(), *d_lane);
    }
}

void stream_input::stop()
{
    d_staging.reset();
    d_copied.clear();
}

int stream_input::slot_in(const ring& source) const
{
    return static_cast<int>(d_cpis_read % source.plan().slots);
}

engine::batch stream_input::waiting(const gr_vector_int& items, int most, bool check_layout)
{
    int cpis = most;
    for (int port = 0; port < d_stream.ports(); ++port)
        cpis = std::min(cpis, items[d_first_port + port] / d_stream.items_per_cpi());
    if (d_direct != nullptr)
        cpis = std::min(cpis, d_direct->plan().slots - slot_in(*d_direct));
    if (d_staging)
        cpis = std::min(cpis, d_staging->room());
    for (const copied_port& port : d_copied)
        if (port.source != nullptr)
            cpis = std::min(cpis, port.source->plan().slots - slot_in(*port.source));
    cpis = follow_tags(cpis, check_layout);
    return {d_next_cpi, d_stream.share.cpi_step, cpis};
}

// Takes the index from tags on the first CPI, and ends the batch before the next that has any.
int stream_input::follow_tags(int cpis, bool check_layout)
{
    const uint64_t rows = d_stream.items_per_cpi();
    const uint64_t first = d_cpis_read * rows;
    d_block.detail()->get_tags_in_range(d_tags, d_first_port, first, first + cpis * rows,
                                        cpi_tag::key(), d_block.unique_id());
    for (const gr::tag_t& tag : d_tags) {
        if (tag.offset >= first + rows)
            return static_cast<int>((tag.offset - first) / rows);
        const cpi_tag said = cpi_tag::read(tag);
        const bool agrees = tag.offset == first && said.hash == d_stream.hash();
        require(
            agrees || !check_layout,
            "the stream on input {} isn't the {} that this block was made for, or doesn't start "
            "on a CPI. Make the block from the output_layout() of the one before it, or turn "
            "its layout check off",
            d_first_port, d_stream.describe());
        if (agrees)
            d_next_cpi = said.cpi;
    }
    return cpis;
}

const engine::cube& stream_input::fetch(const gr_vector_const_void_star& pointers, int cpis)
{
    const size_t width = d_stream.item_size();
    const size_t rows = size_t{1} * cpis * d_stream.items_per_cpi();
    for (int port = 0; port < d_stream.ports(); ++port) {
        auto* host = static_cast<std::byte*>(const_cast<void*>(pointers[d_first_port + port]));
        std::byte*& place = d_rows.channel[port];
        if (d_on_host) {
            place = host;
        } else if (d_direct != nullptr) {
            const ring_plan& plan = d_direct->plan();
            place = plan.device->slot(plan.channel + port, slot_in(*d_direct));
            d_rows.pitch = plan.device->pitch();
        } else {
            place = d_staging->slots().slot(port, d_staging->first_slot());
            d_rows.pitch = d_staging->slots().pitch();
            const copied_port& copied = d_copied[port];
            if (copied.host) {
                copied.host->upload(d_staging->copies(),
                                    {place, d_rows.pitch, host, width, width, rows});
                continue;
            }
            const ring_plan& plan = copied.source->plan();
            plan.device->lane().kernels().place(*copied.written);
            d_staging->copies().wait_for(*copied.written);
            d_staging->copies().copy({place, d_rows.pitch,
                                      plan.device->slot(plan.channel, slot_in(*copied.source)),
                                      d_rows.pitch, d_rows.pitch, rows});
        }
    }
    if (d_staging)
        d_staging->hand_over();
    return d_rows;
}

void stream_input::consume(int cpis)
{
    if (d_staging)
        d_staging->finish(cpis);
    for (int port = 0; port < d_stream.ports(); ++port)
        d_block.consume(d_first_port + port, cpis * d_stream.items_per_cpi());
    d_cpis_read += cpis;
    d_next_cpi += uint64_t{1} * cpis * d_stream.share.cpi_step;
}

} // namespace gr::gpuradar::transport
