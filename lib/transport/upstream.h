// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::gpuradar::transport {

/*!
 * The buffers between a source and one input of a block. A restart empties them, so what they hold
 * once the flowgraph has stopped is how far the source is ahead of the block.
 */
class upstream
{
public:
    //! Call once all blocks have started, since some set their rates only then.
    upstream(const gr::block& block, int port);

    //! The source's unique_id().
    long source() const { return d_source_id; }
    bool source_has_ended() const;
    //! False behind a block that mixes several inputs, as each may lose a different amount.
    bool is_single() const { return d_single; }

    //! What the buffers hold, in the block's own items. It isn't always whole behind a decimator.
    double unread() const;
    //! The further items that unlock() loses to filters' history. Unlike start(), it puts no zeros
    //! before a filter's input.
    double history() const;

private:
    struct hop {
        std::weak_ptr<gr::buffer_reader> reader;
        int history;  //!< old items that the reader keeps
        double scale; //!< the block's items for each of these
    };

    std::vector<hop> d_hops;
    std::weak_ptr<gr::block_detail> d_source;
    long d_source_id = 0;
    bool d_single = true;
};

} // namespace gr::gpuradar::transport
