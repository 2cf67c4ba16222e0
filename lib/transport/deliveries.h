// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/stream_block.h"

namespace gr::gpuradar::transport {

/*!
 * How far a block's CPIs had come when stop() or lock() cut a run short.
 *
 * A CPI is delivered once the last stream that is made from it, as a rule the plots, has been read
 * by all of its sinks. A null sink doesn't count, and any other stock block counts as a sink.
 */
class deliveries
{
public:
    //! Finds the sinks behind \p writer, at the start of a run.
    void watch(gr::block& writer);
    void clear() { d_sinks.clear(); }

    //! The first CPI that will never be delivered, or UINT64_MAX. A stock block doesn't say when
    //! its thread has ended, so the caller says whether \p all_stopped.
    uint64_t cut_at(bool all_stopped) const;

private:
    struct sink {
        std::weak_ptr<stream_block> writer;
        const stream_output* output; //!< the writer's
        std::weak_ptr<gr::block> block;
        std::weak_ptr<gr::buffer_reader> reader;
    };

    void note(const gr::block_sptr& writer, int port, gr::buffer_reader& reader);

    std::vector<sink> d_sinks;
    stream_kind d_last_kind = stream_kind::pulses;
};

} // namespace gr::gpuradar::transport
