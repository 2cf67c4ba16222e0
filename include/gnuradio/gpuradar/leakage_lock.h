// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar {

/*!
 * \brief Gives "rx_time" tags to a stream that has none, from the transmitter's leakage.
 *
 * The strongest copy of the pulse on input 0 is taken as range zero, to the nearest sample. A pulse
 * period passes only once the next pulse has been seen in its place. If it isn't there, the block
 * searches again and tags a gap, so that a framer drops the CPI. Whole periods that go missing
 * can't be seen.
 */
class GPURADAR_API leakage_lock : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<leakage_lock>;

    /*!
     * \param pulses the framer's layout, which isn't gated; sample_rate / prf must be whole
     * \param format "sc16" or "fc32"
     * \param threshold_db how far the compressed leakage must stand over a period's median
     * \param if_frequency Hz, of a DDC that follows
     */
    static sptr make(const layout& pulses, const waveform& pulse,
                     const std::string& format = "fc32", double threshold_db = 20.0,
                     double if_frequency = 0.0, const placement& where = {});

    //! How often the leakage has been found: 1 if it was never lost.
    virtual uint64_t locks() const = 0;
};

} // namespace gr::gpuradar
