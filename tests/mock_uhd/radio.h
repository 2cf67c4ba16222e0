// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "air.h"

#include <uhd/types/metadata.hpp>
#include <uhd/types/stream_cmd.hpp>

#include <cmath>
#include <condition_variable>
#include <mutex>

namespace mock {

/*!
 * The mock's clock, and the faults that it injects. Time passes only as samples are received, and
 * the receiver waits for the transmitter, so a busy host changes nothing.
 */
class radio
{
public:
    static constexpr size_t packet = 1000;

    explicit radio(const uhd::device_addr_t& settings)
        : d_air(settings), d_random(settings.cast("seed", 1U)),
          d_overflows(settings.cast("overflows", 0)),
          d_spacing(std::llround(settings.cast("overflow_spacing", 50000.0))),
          d_first_loss(std::llround(settings.cast("first_loss", 0.0))),
          d_late_bursts(settings.cast("late_bursts", 0)),
          d_underflows(settings.cast("underflows", 0)), d_late_start(settings.has_key("late_start"))
    {
    }

    void set_rate(double rate) { d_air.rate = rate; }
    void tune_receiver(double frequency) { d_air.rx_frequency = frequency; }
    void tune_transmitter(double frequency)
    {
        d_air.tx_frequency = frequency;
        d_transmitting = d_has_transmitter = true;
    }

    uhd::time_spec_t now()
    {
        const std::lock_guard lock(d_mutex);
        return uhd::time_spec_t::from_ticks(d_now, d_air.rate);
    }

    void set_time(const uhd::time_spec_t& time)
    {
        const std::lock_guard lock(d_mutex);
        d_now = time.to_ticks(d_air.rate);
    }

    void command(const uhd::stream_cmd_t& order)
    {
        const std::lock_guard lock(d_mutex);
        const bool start = order.stream_mode == uhd::stream_cmd_t::STREAM_MODE_START_CONTINUOUS;
        const int64_t tick = order.stream_now ? d_now : order.time_spec.to_ticks(d_air.rate);
        d_missed_start = start && (d_late_start || tick < d_now);
        d_receiving = start && !d_missed_start;
        d_stopped = !start;
        d_transmitting |=
            start && d_has_transmitter; // in bursts, gr-uhd doesn't say that it starts
        d_now = d_receiving ? tick : d_now;
        d_next_overflow = d_now + d_spacing;
        d_changed.notify_all();
    }

    //! A packet for each channel, or none and an error code.
    std::vector<std::vector<sample>> receive(size_t most, const std::vector<size_t>& channels,
                                             uhd::rx_metadata_t& facts, double timeout)
    {
        std::unique_lock lock(d_mutex);
        facts.reset();
        const auto count = static_cast<int64_t>(std::min(most, packet));
        if (std::exchange(d_missed_start, false)) {
            facts.error_code = uhd::rx_metadata_t::ERROR_CODE_LATE_COMMAND;
        } else if (d_receiving && overflows()) {
            facts.error_code = uhd::rx_metadata_t::ERROR_CODE_OVERFLOW;
        } else if (!wait(lock, timeout, [&] { return d_receiving && is_sent(d_now + count); })) {
            facts.error_code = uhd::rx_metadata_t::ERROR_CODE_TIMEOUT;
        } else {
            facts.has_time_spec = true;
            facts.time_spec = uhd::time_spec_t::from_ticks(d_now, d_air.rate);
            return d_air.receive(std::exchange(d_now, d_now + count), count, channels);
        }
        return {};
    }

    //! False if the radio had no room in time.
    bool send(const std::vector<sample>& samples, const uhd::tx_metadata_t& facts, double timeout)
    {
        std::unique_lock lock(d_mutex);
        if (samples.empty()) { // how gr-uhd starts and stops
            d_transmitting = !facts.end_of_burst;
            d_changed.notify_all();
            return true;
        }
        if (!wait(lock, timeout, [&] { return d_stopped || !is_sent(d_now + 4 * packet); }))
            return false;
        const int64_t tick = facts.has_time_spec ? facts.time_spec.to_ticks(d_air.rate) : d_sent;
        if (facts.start_of_burst) {
            d_burst_is_late = d_late_bursts-- > 0 || tick < d_sent;
            if (d_burst_is_late)
                report(uhd::async_metadata_t::EVENT_CODE_TIME_ERROR);
        }
        if (!d_burst_is_late && d_underflows-- > 0)
            report(uhd::async_metadata_t::EVENT_CODE_UNDERFLOW);
        if (!d_burst_is_late && !d_stopped)
            d_air.transmit(tick, samples);
        if (!d_burst_is_late && facts.end_of_burst)
            report(uhd::async_metadata_t::EVENT_CODE_BURST_ACK);
        d_sent = std::max(d_sent, tick + static_cast<int64_t>(samples.size()));
        return true;
    }

    bool next_event(uhd::async_metadata_t& event, double timeout)
    {
        std::unique_lock lock(d_mutex);
        if (!d_reported.wait_for(lock, std::chrono::duration<double>(timeout),
                                 [&] { return !d_events.empty(); }))
            return false;
        event = d_events.front();
        d_events.pop_front();
        return true;
    }

private:
    //! Whatever the caller then changes, the other side looks again.
    template <typename Condition>
    bool wait(std::unique_lock<std::mutex>& lock, double timeout, Condition condition)
    {
        const bool met =
            d_changed.wait_for(lock, std::chrono::duration<double>(timeout), condition);
        d_changed.notify_all();
        return met;
    }

    bool is_sent(int64_t tick) const
    {
        return !d_transmitting || d_sent >= tick + air::half_filter;
    }

    bool overflows()
    {
        int64_t lost = std::exchange(d_first_loss, 0);
        if (d_overflows > 0 && d_now >= d_next_overflow) {
            --d_overflows;
            lost = std::uniform_int_distribution<int64_t>(1, d_spacing / 4)(d_random);
            d_next_overflow =
                d_now + std::uniform_int_distribution(d_spacing / 2, d_spacing * 3 / 2)(d_random);
        }
        d_now += lost;
        d_changed.notify_all();
        return lost > 0;
    }

    void report(uhd::async_metadata_t::event_code_t code)
    {
        d_events.emplace_back().event_code = code;
        d_reported.notify_all();
    }

    air d_air;
    std::mt19937 d_random;
    int d_overflows;
    int64_t d_spacing, d_first_loss, d_late_bursts, d_underflows;
    bool d_late_start;

    std::mutex d_mutex;
    std::condition_variable d_changed, d_reported;
    std::deque<uhd::async_metadata_t> d_events;
    int64_t d_now = 0, d_sent = 0, d_next_overflow = 0;
    bool d_receiving = false, d_stopped = false, d_missed_start = false;
    bool d_has_transmitter = false, d_transmitting = false, d_burst_is_late = false;
};

} // namespace mock
