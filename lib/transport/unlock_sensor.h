// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <utility>

namespace gr::gpuradar::transport {

//! Tells whether a run was begun by unlock() or by start(). Only start() makes a new block_detail.
class unlock_sensor
{
public:
    //! Call once at the start of each run.
    bool is_unlock(const gr::block& block)
    {
        return std::exchange(d_last, block.detail()).lock() == block.detail();
    }

private:
    std::weak_ptr<gr::block_detail> d_last;
};

} // namespace gr::gpuradar::transport
