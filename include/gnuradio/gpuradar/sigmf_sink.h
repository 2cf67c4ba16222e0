// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief Records a radio's samples as SigMF, with the channels interleaved.
 *
 * A gap that "rx_time" tags show starts a capture with a core:global_index. The two files are a
 * valid recording at all times, however the program ends.
 */
class GPURADAR_API sigmf_sink : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<sigmf_sink>;

    /*!
     * \param pulses the framer's layout, for its channels, sample rate and carrier frequency
     * \param path of the files, without ".sigmf-meta" and ".sigmf-data"; they are replaced
     * \param format "sc16" or "fc32"
     */
    static sptr make(const layout& pulses, const std::string& path,
                     const std::string& format = "sc16", const placement& where = {});

    //! Where the radio is tuned, in Hz, for the core:frequency of the captures to come. By default
    //! that is the carrier, which it isn't with an IF or behind a frequency converter.
    virtual void set_tuned_frequency(double hertz) = 0;
};

} // namespace gr::gpuradar
