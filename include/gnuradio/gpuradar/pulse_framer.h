// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! What a framer has lost, over all runs.
struct framer_totals {
    uint64_t cpis = 0;              //!< passed on, and not lost since
    uint64_t cpis_dropped = 0;      //!< of this lane's, for missing samples, stop() or lock()
    uint64_t gaps = 0;              //!< in the stream
    uint64_t samples_lost = 0;      //!< in those gaps, per channel
    uint64_t samples_left_over = 0; //!< per channel, after the last whole CPI
    uint64_t cpis_before = 0;       //!< passed on or dropped before the stream last started over
};

/*!
 * \brief Cuts a sample stream into the receive windows of whole CPIs.
 *
 * Only the windows go to the GPU, as they are stored, and are converted there. "rx_time" tags
 * place the stream in time: after a gap on any input the framer drops the CPIs that lost window
 * samples and carries on with the right index. Several framers on one source each take their
 * layout's share.
 */
class GPURADAR_API pulse_framer : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<pulse_framer>;

    /*!
     * \param pulses the output's layout; \c gated says whether the windows come back to back
     * \param format a SigMF datatype, or fc32, fc64, sc16 or sc8; empty for the layout's type.
     *        Also dca1000_2lane, by pulse, and dca1000_4lane, by sample in 4 channels, each with
     *        _real for a real ADC. ":12" or ":14" after a 16-bit format takes only the low bits
     * \param interleave "ports": an input for each channel. "sample" or "pulse": one input, whose
     *        items have the size of a sample of every channel
     * \param swap_iq whether Q is stored first
     * \param gains a factor for each channel, or none
     * \param first_cpi earlier CPIs are passed over, and not counted as dropped
     * \param cpis end the stream after so many CPIs' time; 0 for no end
     */
    static sptr make(const layout& pulses, const std::string& format = "",
                     const std::string& interleave = "ports", bool swap_iq = false,
                     const complex_taps& gains = {}, uint64_t first_cpi = 0, uint64_t cpis = 0,
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& pulses, const std::string& format,
                        const std::string& interleave, bool swap_iq, const complex_taps& gains,
                        uint64_t first_cpi, uint64_t cpis);
    //! How many inputs it has, and the bytes in an item of each.
    static std::pair<int, size_t> input_ports(const layout& pulses, const std::string& format,
                                              const std::string& interleave);

    //! The rx_time, in seconds, of pulse 0's transmission. By default that of the first sample.
    virtual void set_time_origin(double seconds) = 0;
    //! Makes the next run begin at time 0 if its source gives no time. Call it after stop() if you
    //! seek or open another file. Rewinding the same one needs no call.
    virtual void start_over() = 0;
    virtual framer_totals totals() const = 0;
    //! Whether \p cpi is among the CPIs that were lately dropped.
    virtual bool dropped(uint64_t cpi) const = 0;
};

} // namespace gr::gpuradar
