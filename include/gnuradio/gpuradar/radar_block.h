// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/placement.h>

#include <gnuradio/block.h>

namespace gr::gpuradar {

//! For a setter's \c at_cpi: the first CPI that the block hasn't begun.
inline constexpr int64_t next_cpi = -1;

/*!
 * \brief What all of the module's blocks offer.
 *
 * At the start, and after a gap, a block tags the first row of a CPI with "gpuradar_cpi": a tuple
 * of its layout's hash, the CPI index and the time in seconds. Once the waveform has changed, the
 * replica and its filter follow. A sum that lacks CPIs ends with their number. Without tags, CPIs
 * count from 0.
 *
 * A stage's static shape() takes the arguments of its make(), checks them, and gives its output's
 * layout at once: it builds no engine, and solves nothing. So it has no designed FIR bank, and a
 * matched filter stands in for a mismatched one. Make blocks from an output_layout().
 */
class GPURADAR_API radar_block : virtual public gr::block
{
public:
    //! The layout to give the next block. A sink's is that of its input.
    virtual layout output_layout() const = 0;
    //! The back end that the block runs on, "cuda" or "cpu", with "auto" resolved.
    virtual std::string backend() const = 0;
    //! Whether a tag from another layout is a fault. Turn it off behind a stock block that
    //! reshapes the stream.
    virtual void set_layout_check(bool check) = 0;
    //! Ends this block's stream soon. On a source, that stops the flowgraph and lets the CPIs that
    //! are on their way arrive, whereas top_block::stop() loses them.
    virtual void finish() = 0;
};

} // namespace gr::gpuradar
