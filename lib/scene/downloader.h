// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/host_ring.h"
#include "transport/slab.h"

#include <gnuradio/block.h>

namespace gr::gpuradar::simulation {

//! Slots for CPIs that a GPU draws, and their way into a block's plain output buffers.
class downloader
{
public:
    //! Each slot holds a CPI of \p pulses.
    downloader(const std::shared_ptr<engine::processor>& gpu, const layout& pulses, int slots);

    //! Pins the block's buffers.
    void start(const gr::block& block);

    //! Where each channel's sample \p first is. The slots are one run of samples.
    std::vector<std::byte*> from(size_t first) const;
    //! Queues a copy of \p count samples, from sample \p first of the slots to sample \p place of
    //! \p to. It follows the kernels that are queued, and runs beside later ones.
    void copy(size_t first, size_t count, const gr_vector_void_star& to, size_t place);
    //! Waits for the copies. Their slots can then be drawn again.
    void finish() { d_copies->drain(); }

private:
    int d_channels;
    size_t d_sample_size;
    transport::slab d_slots;
    std::unique_ptr<engine::queue> d_copies;
    std::unique_ptr<engine::marker> d_drawn;
    transport::pinned_rings d_rings;
};

} // namespace gr::gpuradar::simulation
