// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! How a radio has fared in this run. Levels are those of the receive windows.
struct radio_totals {
    uint64_t samples = 0;          //!< passed on, per channel
    uint64_t late_bursts = 0;      //!< pulses that reached the radio after their time
    uint64_t underflows = 0;       //!< of the transmitter
    uint64_t packets_lost = 0;     //!< on the way to the transmitter
    double late_start = 0.0;       //!< s from the start time to the first sample
    std::vector<uint64_t> clipped; //!< each channel's samples with I or Q at full scale
    std::vector<double> peak;      //!< each channel's largest I or Q, over full scale
    uint64_t overflows = 0;        //!< gaps in the radio's own stream
    uint64_t cpis_spoiled = 0;     //!< that lack a pulse, and whose samples were withheld
    uint64_t told_too_late = 0;    //!< the transmitter's faults that came after their samples
    double sample_rate = 0.0;      //!< the radio's own, in Hz
};

/*!
 * \brief Stands behind a radio source: starts its stream at pulse 0, and says what goes wrong.
 *
 * The output's "rx_time" tags count whole samples from the start time. If the stream begins late,
 * its first sample has two: 0, which gives a framer its origin, and then its own time. A stream
 * that goes on between two samples after an overflow is interpolated back onto them.
 *
 * The samples of a pulse that wasn't sent whole are withheld, so that a framer drops its CPI. They
 * wait here until the radio has acknowledged their burst, or has had time to report a fault.
 *
 * Connect a USRP Sink's "async_msgs" to the port of that name, and "ended" to the pulse train's
 * "stop", so that the transmitter never outlasts the receiver. Connect "ended" to the USRP Source's
 * "command" too: otherwise one that gets no samples never learns that the flowgraph has ended.
 */
class GPURADAR_API radio_monitor : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<radio_monitor>;

    /*!
     * \param pulses the framer's layout, which isn't gated
     * \param format "sc16" or "fc32"
     * \param start_time of pulse 0, in s on the radio's clock; negative for the first sample's
     * \param cpis end the stream after so many CPIs' time; 0 for no end
     * \param timeout s without a sample that count as a fault; 0 waits for ever
     */
    static sptr make(const layout& pulses, const std::string& format = "sc16",
                     double start_time = -1.0, uint64_t cpis = 0, double timeout = 10.0,
                     const placement& where = {});

    //! For the next run.
    virtual void set_start_time(double seconds) = 0;
    virtual radio_totals totals() const = 0;
    //! What has gone wrong so far, and what to change. Each is also logged when it first happens.
    virtual std::vector<std::string> warnings() const = 0;
    //! How long samples wait for a fault's report where no burst is acknowledged: 0.25 s at first,
    //! and best 0 without a transmitter. Set it before the flowgraph starts.
    virtual void set_transmit_wait(double seconds) = 0;
    //! For the next run: the rate that the pulse train's times count in, if it has been given one.
    virtual void set_radio_rate(double hertz) = 0;
};

} // namespace gr::gpuradar
