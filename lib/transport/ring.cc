// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/ring.h"

#include "core/checks.h"
#include "dsp/tables.h"

#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/buffer_reader.h>

#include <climits>
#include <numeric>

namespace gr::gpuradar::transport {

namespace {

//! A ring's size in items: \p requested, rounded up to a multiple of what the plan's slots hold.
int host_items(const ring_plan& plan, int requested)
{
    const size_t items = engine::round_up(requested, size_t{1} * plan.items_per_cpi * plan.slots);
    return static_cast<int>(check_range("a ring's size in items", items, 1, INT_MAX / 2));
}

} // namespace

gr::buffer_type ring::type()
{
    static const gr::buftype<gr::buffer_double_mapped, ring> instance;
    return instance;
}

gr::buffer_sptr ring::make_buffer(int items, size_t item_size, uint64_t downstream_lcm,
                                  uint32_t downstream_multiple, gr::block_sptr writer,
                                  const gr::block_sptr& owner)
{
    const ring_plan plan = dynamic_cast<ring_writer&>(*owner).next_ring();
    return std::make_shared<ring>(plan, host_items(plan, items), item_size, downstream_lcm,
                                  downstream_multiple, std::move(writer));
}

ring::ring(const ring_plan& plan, int items, size_t item_size, uint64_t downstream_lcm,
           uint32_t downstream_multiple, gr::block_sptr writer)
    : gr::buffer(gr::buffer_mapping_type::double_mapped, items, item_size, downstream_lcm,
                 downstream_multiple, std::move(writer)),
      d_plan(plan), d_host(items * item_size)
{
    // The host side is rounded to whole pages only; whole items as well could take gigabytes. So
    // indices wrap at a count of items that is also whole turns of the host side. That count
    // exceeds the ring's size, so that a full ring differs from an empty one.
    const size_t turn = d_host.size() / std::gcd(d_host.size(), item_size);
    d_modulus =
        check_range("a ring's index range", engine::round_up(items + size_t{1}, turn), 1, UINT_MAX);
    d_base = reinterpret_cast<char*>(d_host.data());
    d_bufsize = items;
}

bool ring::survey_readers()
{
    const gr::thread::scoped_lock lock(*mutex());
    d_device_readers.clear();
    d_needs_host = false;
    for (const gr::buffer_reader* reader : d_readers) {
        const gr::block_sptr block = reader->link();
        const auto* ours = dynamic_cast<const ring_reader*>(block.get());
        if (ours != nullptr && ours->reads_device_side(*reader))
            d_device_readers.emplace_back(reader, ours);
        else if (block->name() != "null_sink")
            d_needs_host = true;
    }
    return d_needs_host;
}

bool ring::would_be_skipped() const
{
    return !d_needs_host &&
           std::all_of(d_device_readers.begin(), d_device_readers.end(),
                       [](const auto& reader) { return reader.second->would_skip(); });
}

int ring::items_in_use()
{
    const gr::thread::scoped_lock lock(*mutex());
    return in_use_while_locked();
}

// A block passes items on before it consumes them, so they may count twice but are never missed.
int ring::in_use_while_locked() const
{
    int most = 0;
    for (const auto& [reader, block] : d_device_readers)
        most = std::max(most, reader->items_available() + block->items_passed_on());
    return most;
}

void ring::wake_lender() const
{
    for (const ring* at = this; at->d_plan.device->is_borrowed();) {
        const gr::block_detail_sptr borrower = const_cast<ring*>(at)->link()->detail();
        borrower->d_tpb.notify_upstream(borrower.get());
        at = &dynamic_cast<const ring&>(*borrower->input(0)->buffer());
    }
}

void ring::touch_next_item() const
{
    // A report seldom fills more of its slot, and the pages beyond should go on costing nothing.
    constexpr size_t usual_bytes = 4096;
    if (d_plan.device)
        return;
    const volatile std::byte* item = host_item(d_write_index);
    for (const size_t at : {size_t{0}, std::min(usual_bytes, d_sizeof_item) - 1})
        [[maybe_unused]] const std::byte touched = item[at];
}

int ring::space_available()
{
    int space = d_device_readers.empty()
                    ? static_cast<int>(d_bufsize)
                    : d_plan.slots * d_plan.items_per_cpi - in_use_while_locked();
    uint64_t slowest = d_abs_write_offset;
    for (const gr::buffer_reader* reader : d_readers) {
        space = std::min(space, static_cast<int>(d_bufsize) - reader->items_available());
        slowest = std::min(slowest, reader->nitems_read());
    }
    if (slowest != d_last_min_items_read) {
        prune_tags(d_last_min_items_read);
        d_last_min_items_read = slowest;
    }
    return std::max(space, 0) / d_plan.items_per_cpi;
}

unsigned ring::index_add(unsigned a, unsigned b) { return (uint64_t{a} + b) % d_modulus; }

unsigned ring::index_sub(unsigned a, unsigned b) { return a >= b ? a - b : d_modulus - (b - a); }

} // namespace gr::gpuradar::transport
