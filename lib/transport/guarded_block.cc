// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/guarded_block.h"

#include "transport/foreign_blocks.h"

#include <gnuradio/gpuradar/faults.h>

#include <algorithm>

namespace gr::gpuradar::transport {

guarded_block::guarded_block(const placement& where)
    : d_processor(engine::open_processor(where.backend, where.device, where.lane))
{
    set_tag_propagation_policy(TPP_DONT);
    set_output_multiple(1); // once set, the scheduler doesn't trim calls for SIMD alignment
}

template <typename Action>
void guarded_block::guard(Action action)
{
    try {
        action();
    } catch (const std::exception& error) {
        // After the first fault, the rest are only its echoes.
        if (!d_failed) {
            d_logger->error("{:s}", error.what());
            record_fault(*this, error.what());
        }
        d_failed = true;
    }
}

void guarded_block::request_input_room(size_t items)
{
    // The runtime sizes a ring by its readers' decimation, between check_topology() and start().
    constexpr size_t most = 1U << 29U;
    set_relative_rate(1, std::clamp<size_t>(items, 1, most));
}

bool guarded_block::told_to_end() const
{
    boost::this_thread::interruption_point();
    return d_finishing;
}

bool guarded_block::start()
{
    const std::lock_guard lock(d_at_work);
    set_relative_rate(1, 1);
    d_running = true;
    d_failed = false;
    guard([this] { begin_run(); });
    guard([this] { watch_foreign_blocks(*this); });
    return true;
}

bool guarded_block::stop()
{
    const std::lock_guard lock(d_at_work);
    d_running = false;
    guard([this] { d_processor->kernels().drain(); });
    guard([this] { end_run(); });
    d_finishing = false;
    return true;
}

void guarded_block::work_as_guest(const std::function<void()>& work)
{
    const std::unique_lock lock(d_at_work, std::try_to_lock);
    if (lock.owns_lock() && d_running && !d_failed && !d_finishing)
        guard(work);
}

int guarded_block::general_work(int noutput_items, gr_vector_int& ninput_items,
                                gr_vector_const_void_star& input_items,
                                gr_vector_void_star& output_items)
{
    const std::lock_guard lock(d_at_work);
    int result = WORK_DONE;
    if (!d_failed && !d_finishing)
        guard([&] { result = advance(noutput_items, ninput_items, input_items, output_items); });
    return result;
}

} // namespace gr::gpuradar::transport
