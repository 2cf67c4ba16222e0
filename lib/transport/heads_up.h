// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <chrono>

namespace gr::gpuradar::transport {

/*!
 * Wakes all the blocks behind a framer at once when a CPI is about to reach them after a pause.
 *
 * A sleeping thread can take longer to wake than a GPU takes over a CPI, and the scheduler wakes a
 * chain one block after the other. A block that has been warned polls its input for a moment
 * instead. A busy flowgraph needs no warnings, and an idle one gets none.
 */
class heads_up
{
public:
    //! Lets \p block be warned. For its constructor.
    static void listen(gr::block& block);

    //! Finds the listeners behind \p sender, if there are cores enough for them to poll on.
    void find_listeners(gr::block& sender);
    void forget_listeners() { d_listeners.clear(); }
    void send();

private:
    std::vector<gr::block_sptr> d_listeners;
    std::chrono::steady_clock::time_point d_last_cpi;
};

} // namespace gr::gpuradar::transport
