// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! A run of samples in a file.
struct extent {
    std::string path;
    uint64_t offset = 0;       //!< bytes
    int64_t size = -1;         //!< bytes; −1 for all that comes, as from a pipe
    uint64_t first_sample = 0; //!< on the recording's clock
};

//! \brief Streams samples from files, reading with several threads. It tags its first item, and the
//! first after each gap, with "rx_time". Once at its end, it starts again in the next run.
class GPURADAR_API file_source : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<file_source>;

    //! \param streams the extents of each output, in order
    //! \param item_size bytes
    static sptr make(const std::vector<std::vector<extent>>& streams, int item_size,
                     double sample_rate, const placement& where = {});

    //! Items given so far on each output.
    virtual uint64_t progress() const = 0;
    //! Bytes of a last item that a pipe left unfinished.
    virtual uint64_t bytes_left_over() const = 0;
    //! Up to 64 KiB that the first output has given from a pipe, which can't be read twice.
    virtual std::string first_piped() const = 0;

    //! Makes gaps of the runs of zeros that stand for a DCA1000's lost packets. It is for one
    //! stream, and must be called before the flowgraph starts.
    virtual void skip_lost_packets() = 0;
    //! With that, each gap so far: its first sample, and one past its last.
    virtual std::vector<std::pair<uint64_t, uint64_t>> gaps() const = 0;
};

} // namespace gr::gpuradar
