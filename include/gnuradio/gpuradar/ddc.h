// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief Digital down-conversion of pulses: mix, low-pass and decimate.
 *
 * Takes real or complex samples, floats or integers. Output k is centred on input k · decimation,
 * and a tone of amplitude A comes out with amplitude A.
 */
class GPURADAR_API ddc : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<ddc>;

    /*!
     * \param if_frequency Hz: the true IF, in any Nyquist zone
     * \param bandwidth Hz that the designed filter passes; 0 for 0.8 of what there is room for.
     *        With a sweep it is the highest beat, and 0 is for 31/32 of the output's rate
     * \param taps an odd number of low-pass taps in place of the designed ones; scaled to unit gain
     * \param phase "continuous" if the IF oscillator runs on between pulses, or "per_pulse"
     * \param sweep "up" or "down" for FMCW beats, which lie on one side of the IF; or "none". The
     *        designed filter passes that side, and a range_fft gives the cells that it passes
     */
    static sptr make(const layout& input, double if_frequency, int decimation,
                     double bandwidth = 0.0, const real_taps& taps = {},
                     const std::string& phase = "continuous", const placement& where = {},
                     const std::string& sweep = "none");
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double if_frequency, int decimation, double bandwidth,
                        const real_taps& taps, const std::string& phase, const std::string& sweep);
};

} // namespace gr::gpuradar
