// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::gpuradar::transport {

//! gr::block::get_tags_in_range() for code outside the block, where it is protected. The public
//! ones of block_detail and buffer_reader take other arguments in GNU Radio 3.11 than in 3.10.
inline void input_tags(gr::block& block, std::vector<gr::tag_t>& found, unsigned port,
                       uint64_t first, uint64_t end, const pmt::pmt_t& key)
{
    struct opened : gr::block {
        using gr::block::get_tags_in_range;
    };
    using getter = void (gr::block::*)(std::vector<gr::tag_t>&, unsigned, uint64_t, uint64_t,
                                       const pmt::pmt_t&);
    const getter get = &opened::get_tags_in_range;
    (block.*get)(found, port, first, end, key);
}

} // namespace gr::gpuradar::transport
