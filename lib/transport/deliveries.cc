// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/deliveries.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <set>

namespace gr::gpuradar::transport {

namespace {

//! Whether what \p block writes still has the CPI indices that it read.
bool keeps_indices(gr::block& block)
{
    if (const auto* ours = dynamic_cast<const stream_block*>(&block))
        return ours->trusts_tags();
    return block.tag_propagation_policy() != gr::block::TPP_DONT;
}

} // namespace

void deliveries::watch(gr::block& writer)
{
    d_sinks.clear();
    d_last_kind = stream_kind::pulses;
    std::vector<gr::block_sptr> waiting{gr::cast_to_block_sptr(writer.shared_from_this())};
    std::set<long> seen;
    while (!waiting.empty()) {
        const gr::block_sptr block = waiting.back();
        waiting.pop_back();
        for (int port = 0; port < block->detail()->noutputs(); ++port) {
            const gr::buffer_sptr output = block->detail()->output(port);
            for (size_t i = 0; i < output->nreaders(); ++i) {
                note(block, port, *output->reader(i));
                const gr::block_sptr next = output->reader(i)->link();
                if (keeps_indices(*next) && seen.insert(next->unique_id()).second)
                    waiting.push_back(next);
            }
        }
    }
}

void deliveries::note(const gr::block_sptr& writer, int port, gr::buffer_reader& reader)
{
    const auto ours = std::dynamic_pointer_cast<stream_block>(writer);
    const stream_output* output = ours ? ours->output_at(port) : nullptr;
    const gr::block_sptr block = reader.link();
    const auto* stage = dynamic_cast<const stream_block*>(block.get());
    const bool passes_on = stage != nullptr && stage->output_at(0) != nullptr;
    if (output == nullptr || passes_on || block->name() == "null_sink" ||
        output->stream().kind < d_last_kind)
        return;
    if (std::exchange(d_last_kind, output->stream().kind) != output->stream().kind)
        d_sinks.clear();
    for (int input = 0; input < block->detail()->ninputs(); ++input)
        if (block->detail()->input(input).get() == &reader)
            d_sinks.push_back({ours, output, block, block->detail()->input(input)});
}

uint64_t deliveries::cut_at(bool all_stopped) const
{
    uint64_t first_lost = UINT64_MAX;
    for (const sink& each : d_sinks) {
        const std::shared_ptr<stream_block> writer = each.writer.lock();
        const gr::block_sptr block = each.block.lock();
        const gr::buffer_reader_sptr reader = each.reader.lock();
        if (!writer || !block || !reader)
            continue;
        const auto* ours = dynamic_cast<const stream_block*>(block.get());
        const bool cut = all_stopped ? !block->detail()->done()
                                     : (ours != nullptr ? ours : writer.get())->was_cut_short();
        if (!cut)
            continue;
        const gr::thread::scoped_lock lock(*reader->mutex());
        first_lost = std::min(first_lost, each.output->cpi_after(reader->nitems_read()));
    }
    return first_lost;
}

} // namespace gr::gpuradar::transport
