// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

#include <gnuradio/block.h>

#include <chrono>

namespace gr::gpuradar::transport {

/*!
 * Gets all the blocks behind a framer ready at once, when a CPI is about to come after a pause.
 *
 * A sleeping thread takes longer to wake, and to launch its first kernel from cold caches, than a
 * GPU takes over a CPI; and the scheduler wakes a chain one block after the other. A block that has
 * been warned touches its output's pages, launches a trivial kernel and then polls its input for a
 * moment. A busy flowgraph needs no warnings, and an idle one gets none.
 */
class heads_up
{
public:
    //! How long before a CPI's last sample to send, in seconds. On a slow virtual machine, the
    //! listeners take over half of this to get ready.
    static constexpr double notice = 1e-3;

    //! Lets \p block be warned. For its constructor.
    static void listen(gr::block& block);

    //! Finds the listeners behind \p sender, as many as there are cores to poll on.
    void start(gr::block& sender, const std::shared_ptr<engine::processor>& processor);
    void stop();
    void send();

private:
    std::vector<gr::block_sptr> d_listeners;
    pmt::pmt_t d_message;
    std::chrono::steady_clock::time_point d_last_call;
};

} // namespace gr::gpuradar::transport
