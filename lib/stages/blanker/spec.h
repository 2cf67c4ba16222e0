// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "stages/blanker/tiles.h"

#include <atomic>

namespace gr::gpuradar::engine {

//! What a blanker's engine shares with its block.
struct blanker_tally {
    std::atomic<uint64_t> first_cpi{0}; //!< that is counted
    //! The samples judged, and those blanked. The engine's make() puts them where it can write.
    std::shared_ptr<std::atomic<uint64_t>> samples, blanked;

    //! How many of \p cpis come before the first that is counted.
    int skipped(const batch& cpis) const
    {
        int count = 0;
        while (count < cpis.count && cpis.index(count) < first_cpi)
            ++count;
        return count;
    }
};

//! Finds the tiles that are \c threshold times their usual level, and mends them.
struct blanker_spec {
    blanking::tiling shape;
    float threshold;
    int max_cpis;
    std::shared_ptr<blanker_tally> tally;
};

namespace cpu {
std::unique_ptr<transform> make(host, const blanker_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const blanker_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
