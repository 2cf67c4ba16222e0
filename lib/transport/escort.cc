// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/escort.h"

#include "core/clock.h"
#include "transport/fusion_switch.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>

namespace gr::gpuradar::transport {

namespace {

constexpr double notice = 450e-6;      // seconds before a CPI's end at which polling begins
constexpr double longest_poll = 1e-3;  // for one CPI
constexpr double idle_for_poll = 8e-3; // so that polling never takes much of a core

//! Whether the last input, which its writer fills last, has anything.
bool has_input(gr::block_detail& ports)
{
    gr::buffer_reader& input = *ports.input(ports.ninputs() - 1);
    const gr::thread::scoped_lock lock(*input.mutex(), boost::try_to_lock);
    return lock.owns_lock() && input.items_available() > 0;
}

} // namespace

void escort::start(gr::block& framer, std::shared_ptr<engine::processor> processor)
{
    *this = {};
    d_framer = &framer;
    d_processor = std::move(processor);
    d_left_work = monotonic_seconds();
    if (!d_processor->has_own_memory() || !fusion_is_on())
        return;
    const auto add_readers = [this](const gr::block& writer) {
        for (int port = 0; port < writer.detail()->noutputs(); ++port) {
            const gr::buffer_sptr output = writer.detail()->output(port);
            for (size_t i = 0; i < output->nreaders(); ++i) {
                const auto reader = std::dynamic_pointer_cast<cpi_block>(output->reader(i)->link());
                if (reader && reader->may_be_escorted() &&
                    std::find(d_blocks.begin(), d_blocks.end(), reader) == d_blocks.end())
                    d_blocks.push_back(reader);
            }
        }
    };
    add_readers(framer);
    for (size_t done = 0; done < d_blocks.size(); ++done) // NOLINT(modernize-loop-convert): grows
        add_readers(*d_blocks[done]);
}

void escort::stop() { d_blocks.clear(); }

void escort::begin_work() { d_idle += monotonic_seconds() - d_left_work; }

void escort::end_work() { d_left_work = monotonic_seconds(); }

bool escort::has_time() const { return !d_blocks.empty() && d_idle > 4 * d_cost; }

void escort::expect(double seconds)
{
    if (seconds > notice || d_idle < idle_for_poll || !has_time())
        return;
    if (d_awake_until == 0.0) {
        d_awake_until = monotonic_seconds() + longest_poll;
        for (const std::shared_ptr<cpi_block>& block : d_blocks)
            block->get_ready();
        d_processor->rehearse();
    }
    // Seldom enough that the writer doesn't meet the lock taken, which would put it to sleep.
    constexpr double between = 2e-6;
    for (double now = monotonic_seconds(); now < d_awake_until && !has_input(*d_framer->detail());)
        for (const double next = now + between; now < next;)
            now = monotonic_seconds();
}

void escort::carry()
{
    d_awake_until = 0.0;
    if (!has_time())
        return;
    const double began = monotonic_seconds();
    // A block that joins two branches may come before the end of the longer one.
    std::vector<cpi_block*> left;
    std::vector<cpi_block*> ran;
    for (const std::shared_ptr<cpi_block>& block : d_blocks)
        left.push_back(block.get());
    for (size_t before = SIZE_MAX; before != ran.size();) {
        before = ran.size();
        for (cpi_block*& block : left)
            if (block != nullptr && block->work_for_escort())
                ran.push_back(std::exchange(block, nullptr));
    }
    // Only now, since waking a thread is slow. Most will find nothing to do.
    for (cpi_block* block : ran)
        block->detail()->d_tpb.notify_neighbors(block->detail().get());
    d_idle = 0.0;
    d_cost = monotonic_seconds() - began;
}

} // namespace gr::gpuradar::transport
