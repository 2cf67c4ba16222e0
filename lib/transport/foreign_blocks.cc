// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/foreign_blocks.h"

#include <gnuradio/gpuradar/faults.h>
#include <gnuradio/gpuradar/radar_block.h>

#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/buffer_reader.h>

#include <spdlog/sinks/base_sink.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace gr::gpuradar::transport {

namespace {

constexpr std::string_view python_traceback = "\n\nAt:\n"; // as pybind11 begins one

std::vector<gr::buffer_sptr> buffers_of(gr::block_detail& ports)
{
    std::vector<gr::buffer_sptr> buffers;
    buffers.reserve(ports.ninputs() + ports.noutputs());
    for (int port = 0; port < ports.ninputs(); ++port)
        buffers.push_back(ports.input(port)->buffer());
    for (int port = 0; port < ports.noutputs(); ++port)
        buffers.push_back(ports.output(port));
    return buffers;
}

//! The blocks that share a buffer with \p block, and those that take its messages.
std::vector<gr::block_sptr> neighbours_of(gr::block& block)
{
    std::vector<gr::block_sptr> found;
    for (const gr::buffer_sptr& buffer : buffers_of(*block.detail())) {
        found.push_back(buffer->link());
        for (size_t i = 0; i < buffer->nreaders(); ++i)
            found.push_back(buffer->reader(i)->link());
    }
    const pmt::pmt_t ports = block.message_ports_out();
    for (size_t i = 0; i < pmt::length(ports); ++i)
        for (pmt::pmt_t rest = block.message_subscribers(pmt::vector_ref(ports, i));
             pmt::is_pair(rest); rest = pmt::cdr(rest))
            found.push_back(
                gr::cast_to_block_sptr(global_block_registry.block_lookup(pmt::caar(rest))));
    return found;
}

//! Whether a call of work() that uses the buffer has begun and hasn't been cleaned up after.
bool is_in_use(const gr::buffer_sptr& buffer)
{
    struct opened : gr::buffer {
        using gr::buffer::d_active_pointer_counter;
    };
    const gr::thread::scoped_lock lock(*buffer->mutex());
    return (*buffer).*(&opened::d_active_pointer_counter) > 0;
}

//! Whether the block threw in work(), and not in forecast() or a message handler.
bool was_in_work(gr::block_detail& ports, std::string_view error)
{
    if (error.find(python_traceback) != std::string_view::npos)
        return error.find("handle_general_work") != std::string_view::npos;
    const std::vector<gr::buffer_sptr> buffers = buffers_of(ports);
    return std::all_of(buffers.begin(), buffers.end(), is_in_use);
}

//! Does what the scheduler would have done, had the block returned WORK_DONE.
void end_with_fault(gr::block& block, std::string_view error)
{
    record_fault(block, std::string(error.substr(0, error.find(python_traceback))));
    gr::block_detail& ports = *block.detail();
    if (was_in_work(ports, error))
        ports.post_work_cleanup(); // or a writer that makes nothing in a call waits for it
    ports.set_done(true);
    ports.d_tpb.notify_neighbors(&ports);
    block.notify_msg_neighbors();
}

//! A log sink that ends a watched block when GNU Radio logs its exception. It is called on the
//! thread of that block, and must not log.
class thread_end_sink : public spdlog::sinks::base_sink<std::mutex>
{
public:
    void watch(const std::vector<gr::block_sptr>& blocks)
    {
        const std::lock_guard lock(mutex_);
        for (auto each = d_watched.begin(); each != d_watched.end();)
            each = each->second.expired() ? d_watched.erase(each) : std::next(each);
        for (const gr::block_sptr& block : blocks)
            d_watched[block->identifier()] = block;
    }

private:
    // The line is "ERROR thread[thread-per-block[3]: <block IDENTIFIER>]: ERROR".
    void sink_it_(const spdlog::details::log_msg& logged) override
    {
        if (std::string_view(logged.logger_name.data(), logged.logger_name.size()) !=
            "thread_body_wrapper")
            return;
        const std::string_view line(logged.payload.data(), logged.payload.size());
        constexpr std::string_view mark = "]: ";
        const size_t last_mark = line.find(mark, line.find(mark) + 1);
        for (const auto& [identifier, watched] : d_watched) {
            if (line.substr(0, last_mark).find(identifier) == std::string_view::npos)
                continue;
            if (const gr::block_sptr block = watched.lock())
                end_with_fault(*block, line.substr(last_mark + mark.size()));
        }
    }

    void flush_() override {}

    std::map<std::string, std::weak_ptr<gr::block>> d_watched;
};

thread_end_sink& sink()
{
    static const std::shared_ptr<thread_end_sink> instance = [] {
        auto made = std::make_shared<thread_end_sink>();
        gr::logging::singleton().add_default_sink(made);
        return made;
    }();
    return *instance;
}

} // namespace

void watch_foreign_blocks(gr::block& ours)
{
    std::vector<gr::block_sptr> foreign;
    const auto add_neighbours = [&foreign](gr::block& block) {
        for (const gr::block_sptr& each : neighbours_of(block))
            if (each && each->detail() && dynamic_cast<radar_block*>(each.get()) == nullptr &&
                std::find(foreign.begin(), foreign.end(), each) == foreign.end())
                foreign.push_back(each);
    };
    add_neighbours(ours);
    for (size_t done = 0; done < foreign.size(); ++done) // NOLINT(modernize-loop-convert): grows
        add_neighbours(*foreign[done]);
    if (!foreign.empty())
        sink().watch(foreign);
}

} // namespace gr::gpuradar::transport
