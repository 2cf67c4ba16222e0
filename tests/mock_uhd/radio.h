// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "air.h"

#include <uhd/types/metadata.hpp>
#include <uhd/types/stream_cmd.hpp>

#include <condition_variable>
#include <mutex>
#include <optional>

namespace mock {

/*!
 * The mock's FPGA: its clock, both streams, and the faults that it injects. Time is in ticks of the
 * master clock. It passes only as samples are received, and the receiver waits for the
 * transmitter, so a busy host changes nothing.
 */
class radio
{
public:
    static constexpr int64_t packet = 1000;

    explicit radio(const uhd::device_addr_t& settings);

    //! The count of ticks runs on, so a new \p tick_rate changes the time that it stands for.
    void set_clock(double tick_rate, double sample_rate);
    //! When the tunings that follow take effect; 0 for at once.
    void set_command_time(const uhd::time_spec_t& time);
    void tune(bool receiver, double tuning::*oscillator, double hertz);
    //! The transmit streamer's channels, of which each reports every event.
    void open_transmitter(size_t channels);

    uhd::time_spec_t now();
    void set_time(const uhd::time_spec_t& time);

    void command(const uhd::stream_cmd_t& order);
    //! A packet for each channel, or none and an error code.
    std::vector<std::vector<sample>> receive(size_t most, const std::vector<size_t>& channels,
                                             uhd::rx_metadata_t& facts, double timeout);

    //! False if the radio had no room in time.
    bool send(const std::vector<sample>& samples, const uhd::tx_metadata_t& facts, double timeout);
    //! An event comes once the clock has passed it.
    bool next_event(uhd::async_metadata_t& event, double timeout);

private:
    using event_code = uhd::async_metadata_t::event_code_t;

    template <typename Condition>
    bool wait(std::unique_lock<std::mutex>& lock, double timeout, Condition condition);
    double in_samples(int64_t tick) const;
    bool is_sent(int64_t tick) const;
    bool overflows();
    void send_packet(int64_t tick, std::vector<sample> samples, bool ends_burst);
    void interpolate(int64_t tick, std::vector<sample> samples);
    void report(event_code code, int64_t tick);

    air d_air;
    std::mt19937 d_random;
    int d_overflows;
    int64_t d_spacing, d_first_loss; //!< samples
    int64_t d_late_bursts, d_first_late, d_underflows, d_lost_packets;
    int64_t d_underflow_spacing, d_underflow_length; //!< samples
    bool d_late_start, d_keeps_tail;
    double d_uptime; //!< s

    std::mutex d_mutex;
    std::condition_variable d_changed, d_reported;
    double d_tick_rate = 0;
    int64_t d_step = 1; //!< ticks in a sample
    int64_t d_now = 0;
    uhd::time_spec_t d_command_time;

    int64_t d_next = 0, d_next_overflow = 0; //!< the receiver's next sample, and its next loss
    bool d_receiving = false, d_stopped = false, d_missed_start = false;

    size_t d_tx_channels = 0;
    int64_t d_sent = 0;                  //!< the end of all that the host has sent
    int64_t d_stalled_until = 0;         //!< a packet that is due earlier is late
    std::optional<int64_t> d_next_fault; //!< of the transmit stream
    std::vector<sample> d_held;          //!< in the interpolating filters
    bool d_transmitting = false, d_in_burst = false;
    std::deque<uhd::async_metadata_t> d_events;
};

} // namespace mock
