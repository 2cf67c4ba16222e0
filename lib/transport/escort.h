// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/stream_block.h"

namespace gr::gpuradar::transport {

/*!
 * Takes a lone CPI through the blocks behind a framer, on the framer's own thread.
 *
 * Waking a thread, and its first launch from cold caches, take longer than a GPU takes over a CPI,
 * and the scheduler would do that once for each block. But the framer takes no samples meanwhile.
 * So it escorts only when it has been idle for several times as long as that takes, and a busy
 * flowgraph has all of its threads as usual.
 */
class escort
{
public:
    //! Finds the blocks behind \p framer that may be run this way.
    void start(gr::block& framer, std::shared_ptr<engine::processor> processor);
    void stop();

    //! Call these as the framer's work() begins and ends.
    void begin_work();
    void end_work();

    //! For when the framer has taken all its input, and its CPI should end in \p seconds. If that
    //! is soon, it keeps the thread awake until more comes.
    void expect(double seconds);
    //! For when the framer has made one CPI, and has no other waiting.
    void carry();

private:
    bool has_time() const;

    gr::block* d_framer = nullptr;
    std::shared_ptr<engine::processor> d_processor;
    std::vector<std::shared_ptr<cpi_block>> d_blocks; //!< nearest first
    double d_left_work = 0.0;
    double d_idle = 0.0; //!< seconds outside work() since the last escort
    double d_cost = 0.0; //!< seconds that it took
    double d_awake_until = 0.0;
};

} // namespace gr::gpuradar::transport
