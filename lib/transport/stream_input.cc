// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/stream_input.h"

#include "core/checks.h"
#include "transport/input_tags.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar::transport {

stream_input::stream_input(gr::block& block, std::shared_ptr<engine::processor> processor,
                           layout stream, int first_port, bool on_host)
    : d_block(block), d_processor(std::move(processor)), d_stream(std::move(stream)),
      d_first_port(first_port),
      d_on_host(on_host || d_stream.is_report() || !d_processor->has_own_memory())
{
    d_stream.validate();
    d_rows.channel.resize(d_stream.ports());
}

size_t stream_input::items_wanted() const
{
    return size_t{1} * d_stream.items_per_cpi() *
           upload_cpis(d_processor->gpu_memory(), cpi_bytes(d_stream));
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
        slots.rows() == d_stream.rows && slots.processor().backend() == d_processor->backend();
    return usable ? source : nullptr;
}

bool stream_input::reads_device_side(const gr::buffer_reader& input) const
{
    for (int port = 0; port < d_stream.ports(); ++port)
        if (&reader(port) == &input)
            return device_ring(input) != nullptr;
    return false;
}

const ring* stream_input::ring_in_place() const
{
    const ring* first = device_ring(reader(0));
    for (int port = 0; port < d_stream.ports() && first != nullptr; ++port) {
        const ring* source = device_ring(reader(port));
        if (source == nullptr || source->plan().device != first->plan().device ||
            source->plan().channel != first->plan().channel + port ||
            &source->plan().device->processor() != d_processor.get())
            return nullptr;
    }
    return first;
}

std::shared_ptr<slab> stream_input::unshared_slots() const
{
    for (int port = 0; port < d_stream.ports(); ++port)
        if (reader(port).buffer()->nreaders() > 1)
            return nullptr;
    const ring* source = ring_in_place();
    return source != nullptr && source->plan().channel == 0 ? source->plan().device : nullptr;
}

void stream_input::start()
{
    d_places.assign(d_stream.ports(), {0, static_cast<uint64_t>(d_stream.share.cpi_first), false});
    d_pulse.reset();
    d_lacking = 0;
    d_rows.pitch = d_stream.item_size();
    d_direct = ring_in_place();
    if (d_on_host || d_direct != nullptr)
        return;

    d_staging.emplace(slab(d_processor, d_stream,
                           2 * upload_cpis(d_processor->gpu_memory(), cpi_bytes(d_stream))));
    std::vector<gr::buffer_sptr> on_host;
    for (int port = 0; port < d_stream.ports(); ++port) {
        copied_port& copied = d_copied.emplace_back();
        copied.source = device_ring(reader(port));
        if (copied.source != nullptr)
            copied.written = copied.source->plan().device->processor().make_marker();
        else
            on_host.push_back(reader(port).buffer());
    }
    d_pinned.renew(on_host, *d_processor);
}

void stream_input::stop()
{
    d_staging.reset();
    d_copied.clear();
}

int stream_input::slot_in(const ring& source, int port) const
{
    return static_cast<int>(d_places[port].cpis_read % source.plan().slots);
}

engine::batch stream_input::waiting(const gr_vector_int& items, int most, bool check_layout)
{
    int cpis = most;
    for (int port = 0; port < d_stream.ports(); ++port)
        cpis = std::min(cpis, items[d_first_port + port] / d_stream.items_per_cpi());
    if (d_direct != nullptr)
        cpis = std::min(cpis, d_direct->plan().slots - slot_in(*d_direct, 0));
    if (d_staging)
        cpis = std::min(cpis, d_staging->room());
    for (int port = 0; port < static_cast<int>(d_copied.size()); ++port)
        if (const ring* source = d_copied[port].source)
            cpis = std::min(cpis, source->plan().slots - slot_in(*source, port));
    // Ports that are read in place have one writer, which tags them all alike.
    bool went_back = false;
    for (int port = 0; port < (d_direct != nullptr ? 1 : d_stream.ports()); ++port)
        cpis = follow_tags(port, cpis, check_layout, went_back);
    if (cpis > 0 && !bring_in_step(cpis, went_back))
        cpis = 0;
    return {d_places[0].next_cpi, d_stream.cpi_stride(), cpis};
}

// Takes the port's CPI index from the tags on its first waiting CPI. Returns how many of `cpis`
// come before the next tagged one.
int stream_input::follow_tags(int port, int cpis, bool check_layout, bool& went_back)
{
    place& at = d_places[port];
    const uint64_t rows = d_stream.items_per_cpi();
    const uint64_t first = at.cpis_read * rows;
    input_tags(d_block, d_tags, d_first_port + port, first, first + cpis * rows, cpi_tag::key());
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
            d_first_port + port, d_stream.describe());
        if (!agrees)
            continue;
        went_back = went_back || (at.tagged && said.cpi < at.next_cpi);
        at = {at.cpis_read, said.cpi, true};
        d_lacking = said.lacking;
        if (said.pulse)
            d_pulse = said.pulse;
    }
    return cpis;
}

// Discards up to `cpis` on each port that is behind another. Returns true if all were in step.
bool stream_input::bring_in_step(int cpis, bool went_back)
{
    uint64_t earliest = UINT64_MAX;
    uint64_t due = 0;
    bool all_tagged = true;
    for (const place& at : d_places) {
        all_tagged = all_tagged && at.tagged;
        if (at.tagged) {
            earliest = std::min(earliest, at.next_cpi);
            due = std::max(due, at.next_cpi);
        }
    }
    if (earliest == due)
        for (place& at : d_places)
            at.next_cpi = due;
    if (earliest >= due)
        return true;
    require(
        all_tagged && !went_back,
        "one input is at CPI {} and another at CPI {}, and they can't be brought in step, as {}",
        earliest, due, went_back ? "one has started over" : "a third has no tags");
    const uint64_t step = d_stream.cpi_stride();
    for (int port = 0; port < d_stream.ports(); ++port) {
        const uint64_t behind = (due - d_places[port].next_cpi + step - 1) / step;
        consume(port, static_cast<int>(std::min<uint64_t>(behind, cpis)));
    }
    return false;
}

const engine::cube& stream_input::fetch(const gr_vector_const_void_star& pointers, int cpis)
{
    const size_t width = d_stream.item_size();
    const size_t rows = size_t{1} * cpis * d_stream.items_per_cpi();
    for (int port = 0; port < d_stream.ports(); ++port) {
        auto* host = static_cast<std::byte*>(const_cast<void*>(pointers[d_first_port + port]));
        std::byte*& rows_at = d_rows.channel[port];
        if (d_on_host) {
            rows_at = host;
        } else if (d_direct != nullptr) {
            const ring_plan& plan = d_direct->plan();
            rows_at = plan.device->slot(plan.channel + port, slot_in(*d_direct, port));
            d_rows.pitch = plan.device->pitch();
        } else {
            rows_at = d_staging->slots().slot(port, d_staging->first_slot());
            d_rows.pitch = d_staging->slots().pitch();
            const copied_port& copied = d_copied[port];
            if (copied.source == nullptr) {
                d_staging->copies().copy({rows_at, d_rows.pitch, host, width, width, rows});
                continue;
            }
            const ring_plan& plan = copied.source->plan();
            plan.device->processor().kernels().place(*copied.written);
            d_staging->copies().wait_for(*copied.written);
            d_staging->copies().copy(
                {rows_at, d_rows.pitch,
                 plan.device->slot(plan.channel, slot_in(*copied.source, port)), d_rows.pitch,
                 d_rows.pitch, rows});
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
        consume(port, cpis);
    if (d_direct != nullptr)
        d_direct->wake_lender();
    for (const copied_port& copied : d_copied)
        if (copied.source != nullptr)
            copied.source->wake_lender();
}

void stream_input::consume(int port, int cpis)
{
    d_block.consume(d_first_port + port, cpis * d_stream.items_per_cpi());
    d_places[port].cpis_read += cpis;
    d_places[port].next_cpi += uint64_t{1} * cpis * d_stream.cpi_stride();
}

} // namespace gr::gpuradar::transport
