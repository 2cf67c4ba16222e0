// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>
#include <gnuradio/gpuradar/waveform.h>

#include <functional>

namespace gr::gpuradar {

/*!
 * \brief The samples for a transmitter, with the tags that a USRP Sink takes.
 *
 * Pulse n starts at the sample nearest to n/prf after the start time, rounded as the framer rounds
 * its windows. Any message on the port "stop" ends the train.
 *
 * Any outputs after the first carry zeros, for a radio that can't open just one transmit channel.
 */
class GPURADAR_API pulse_train : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<pulse_train>;

    /*!
     * \param pulses the receiver's layout, for its sample rate, PRF and pulses per CPI
     * \param mode "bursts": each pulse has a "tx_time", and ends with 64 zeros that push it through
     *        the radio's filters. "continuous": one burst, with zeros between the pulses and a
     *        "tx_time" on each CPI. Bursts turn continuous at a pulse that leaves under 80 samples
     *        of its period
     * \param start_time of pulse 0, in s on the radio's clock
     * \param amplitude of the pulse's largest sample, over full scale
     * \param cpis how many to send; 0 for no end
     * \param format "fc32" or "sc16"
     * \param length_tag the sink's tag for a burst's length; empty for "tx_sob" and "tx_eob"
     */
    static sptr make(const layout& pulses, const waveform& pulse,
                     const std::string& mode = "bursts", double start_time = 0.0,
                     double amplitude = 0.7, uint64_t cpis = 0, const std::string& format = "fc32",
                     const std::string& length_tag = "", const placement& where = {});

    //! Sets the start time of the next run, which then begins again with pulse 0. Without this
    //! call, a train that was stopped carries on with its next CPI.
    virtual void set_start_time(double seconds) = 0;
    //! Changes the waveform from a CPI on, and returns that CPI. The transmitter runs ahead of the
    //! receiver, so call this first and give the receiver the CPI that it returns.
    virtual uint64_t set_waveform(const waveform& pulse, int64_t at_cpi = next_cpi) = 0;
    //! For the next run.
    virtual void set_mode(const std::string& mode) = 0;
    //! For the next run: the radio's own sample rate, within 1e-7 of the layout's, for the times.
    virtual void set_radio_rate(double hertz) = 0;
    //! Called ahead of each CPI's samples, on the block's thread, with the CPI and its time on the
    //! radio's clock. It is for the timed commands that change a carrier. Set it before a run.
    virtual void set_tuner(std::function<void(uint64_t cpi, double seconds)> tune) = 0;
    //! The samples in the longest burst of the latest waveform; 0 if that is sent continuously.
    virtual size_t burst_length() const = 0;
};

} // namespace gr::gpuradar
