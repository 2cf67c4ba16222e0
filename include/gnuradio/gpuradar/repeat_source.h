// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Repeats CPIs that it holds in its lane's memory, for benchmarks and notebooks. Where
//! their number is a power of two that its ring has room for, repeating costs nothing.
class GPURADAR_API repeat_source : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<repeat_source>;

    /*!
     * \param data, bytes whole CPIs as [CPI][channel][row][cell]; CPI i is number i modulo theirs
     * \param cpis the index to stop before; 0 for no end
     * \param as_samples give a gated sample stream from host memory, for a framer, not rows
     * \param paced with \p as_samples: keep to real time
     */
    static sptr make(const layout& stream, const void* data, size_t bytes, uint64_t cpis = 0,
                     bool as_samples = false, bool paced = false, const placement& where = {});

    //! If paced and finite: when each CPI's last sample was given, in s on the monotonic clock.
    virtual std::vector<double> release_times() const = 0;
};

} // namespace gr::gpuradar
