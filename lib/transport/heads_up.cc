// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/heads_up.h"

#include "transport/ring.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <boost/any.hpp>

#include <algorithm>
#include <any>
#include <thread>
#include <utility>

namespace gr::gpuradar::transport {

namespace {

using boost::any_cast;
using std::any_cast; // which of the two a PMT holds depends on the version
using clock = std::chrono::steady_clock;
constexpr std::chrono::microseconds longest_poll{2000};
constexpr std::chrono::milliseconds shortest_pause{8};

const pmt::pmt_t& port()
{
    static const pmt::pmt_t name = pmt::intern("heads_up");
    return name;
}

void rehearse(engine::processor& processor)
{
    try {
        processor.rehearse();
    } catch (const std::runtime_error&) {
        // A device that has failed fails again in work(), where the fault is recorded.
    }
}

//! Whether the last input, which its writer fills last, has anything.
bool has_input(gr::block_detail& ports)
{
    gr::buffer_reader& input = *ports.input(ports.ninputs() - 1);
    const gr::thread::scoped_lock lock(*input.mutex(), boost::try_to_lock);
    return lock.owns_lock() && input.items_available() > 0;
}

void poll_input(gr::block_detail& ports)
{
    // Seldom enough that the writer doesn't meet the lock taken, which would put it to sleep.
    constexpr std::chrono::microseconds between{2};
    const clock::time_point end = clock::now() + longest_poll;
    for (clock::time_point now = clock::now(); now < end && !has_input(ports);)
        for (const clock::time_point next = now + between; now < next;)
            now = clock::now();
}

} // namespace

void heads_up::listen(gr::block& block)
{
    block.message_port_register_in(port());
    block.set_msg_handler(port(), [&block](const pmt::pmt_t& message) {
        const gr::block_detail_sptr ports = block.detail();
        if (has_input(*ports))
            return;
        for (int output = 0; output < ports->noutputs(); ++output)
            if (const auto* ours = dynamic_cast<ring*>(ports->output(output).get()))
                ours->touch_next_item();
        rehearse(*any_cast<std::shared_ptr<engine::processor>>(pmt::any_ref(message)));
        poll_input(*ports);
    });
}

void heads_up::start(gr::block& sender, const std::shared_ptr<engine::processor>& processor)
{
    d_message = pmt::make_any(processor);
    const auto add_readers = [this](const gr::block& writer) {
        if (writer.detail()->noutputs() == 0)
            return;
        const gr::buffer_sptr output = writer.detail()->output(0);
        for (size_t i = 0; i < output->nreaders(); ++i) {
            const gr::block_sptr reader = output->reader(i)->link();
            if (reader->has_msg_port(port()) &&
                std::find(d_listeners.begin(), d_listeners.end(), reader) == d_listeners.end())
                d_listeners.push_back(reader);
        }
    };
    add_readers(sender);
    for (size_t done = 0; done < d_listeners.size();
         ++done) // NOLINT(modernize-loop-convert): grows
        add_readers(*d_listeners[done]);
    const size_t spare_cores = std::thread::hardware_concurrency() / 2;
    d_listeners.resize(std::min(d_listeners.size(), spare_cores));
}

void heads_up::stop()
{
    d_listeners.clear();
    d_message.reset();
}

void heads_up::send()
{
    const clock::time_point now = clock::now();
    if (now - std::exchange(d_last_call, now) >= shortest_pause)
        for (const gr::block_sptr& listener : d_listeners)
            listener->_post(port(), d_message);
}

} // namespace gr::gpuradar::transport
