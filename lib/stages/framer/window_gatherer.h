// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/window_timing.h"
#include "transport/staging.h"

#include <gnuradio/types.h>

namespace gr::gpuradar {

enum class interleaving { ports, sample, pulse };

//! How many input ports carry \p channels, and the bytes of an item on each.
inline std::pair<int, size_t> ports_of(int channels, size_t sample_size, interleaving order)
{
    const int ports = order == interleaving::ports ? channels : 1;
    return {ports, sample_size * channels / ports};
}

//! Copies a lane's share of the receive windows from sample streams to staging slots, as stored.
class window_gatherer
{
public:
    window_gatherer(const std::shared_ptr<engine::processor>& processor, const layout& pulses,
                    size_t sample_size, interleaving order);

    int ports() const { return ports_of(d_channels, d_sample_size, d_order).first; }
    size_t item_size() const { return ports_of(d_channels, d_sample_size, d_order).second; }
    //! The bytes from one of a channel's gathered samples to the next.
    size_t sample_stride() const
    {
        return d_order == interleaving::sample ? item_size() : d_sample_size;
    }
    transport::staging& staged() { return d_staging; }

    //! Copies what belongs to \p cpi of the samples from \p begin to \p end, which start at
    //! \p items, into the slot that is \p ahead of the first free one. Copies are held back, to be
    //! joined into fewer, until flush().
    void gather(const gr_vector_const_void_star& items, int64_t begin, int64_t end, uint64_t cpi,
                int ahead);
    void flush();
    //! The gathered CPIs from the first free slot on.
    const engine::cube& rows();

    //! Whether the engine can read windows from the input, which it needs evenly spaced.
    bool reads_in_place() const { return d_in_place; }
    //! The windows from \p cpi on, among the samples from \p begin that start at \p items.
    const engine::cube& rows_in_place(const gr_vector_const_void_star& items, int64_t begin,
                                      uint64_t cpi);

private:
    //! A run of each window that is copied in one piece.
    struct strip {
        int port;
        int64_t offset; //!< bytes into the window
        engine::transfer held{};
    };

    void copy(strip& part, std::byte* to, const std::byte* from, size_t width);
    void flush(strip& part);

    window_timing d_timing;
    int d_channels;
    size_t d_sample_size;
    interleaving d_order;
    bool d_in_place;
    transport::staging d_staging;
    std::vector<strip> d_strips;
    engine::cube d_rows;
};

} // namespace gr::gpuradar
