// SPDX-License-Identifier: GPL-3.0-or-later
#include "radio.h"

#include <cmath>
#include <utility>

namespace mock {

namespace {

constexpr int64_t held_samples = air::held_samples;

int64_t whole(const uhd::device_addr_t& settings, const std::string& key, double usual)
{
    return std::llround(settings.cast(key, usual));
}

} // namespace

radio::radio(const uhd::device_addr_t& settings)
    : d_air(settings), d_random(settings.cast("seed", 1U)),
      d_overflows(settings.cast("overflows", 0)),
      d_spacing(whole(settings, "overflow_spacing", 50000)),
      d_first_loss(whole(settings, "first_loss", 0)),
      d_late_bursts(whole(settings, "late_bursts", 0)),
      d_first_late(whole(settings, "first_late", 0)),
      d_underflows(whole(settings, "underflows", 0)),
      d_lost_packets(whole(settings, "lost_packets", 0)),
      d_underflow_spacing(whole(settings, "underflow_spacing", 20000)),
      d_underflow_length(whole(settings, "underflow_length", 100)),
      d_late_start(settings.has_key("late_start")),
      d_keeps_tail(settings.get("model", "") == "b210"), d_uptime(settings.cast("uptime", 0.0)),
      d_held(held_samples)
{
}

void radio::set_clock(double tick_rate, double sample_rate)
{
    const std::lock_guard lock(d_mutex);
    if (d_tick_rate == 0)
        d_now = std::llround(d_uptime * tick_rate);
    d_tick_rate = tick_rate;
    d_step = std::llround(tick_rate / sample_rate);
    d_air.rate = sample_rate;
}

void radio::set_command_time(const uhd::time_spec_t& time)
{
    const std::lock_guard lock(d_mutex);
    d_command_time = time;
}

void radio::tune(bool receiver, double tuning::*oscillator, double hertz)
{
    const std::lock_guard lock(d_mutex);
    timed_tuning& side = receiver ? d_air.receiver : d_air.transmitter;
    const int64_t tick = d_command_time.to_ticks(d_tick_rate);
    if (!d_receiving || tick == 0) { // the clock stands still between runs
        side.settle(INFINITY);
        side.*oscillator = hertz;
        return;
    }
    side.booked.emplace_back(in_samples(std::max(tick, d_now)), side.at(INFINITY));
    side.booked.back().second.*oscillator = hertz;
}

void radio::open_transmitter(size_t channels)
{
    const std::lock_guard lock(d_mutex);
    d_tx_channels = channels;
    d_transmitting = true;
}

uhd::time_spec_t radio::now()
{
    const std::lock_guard lock(d_mutex);
    return uhd::time_spec_t::from_ticks(d_now, d_tick_rate);
}

void radio::set_time(const uhd::time_spec_t& time)
{
    const std::lock_guard lock(d_mutex);
    d_now = time.to_ticks(d_tick_rate);
}

//! Whatever the caller then changes, the other side looks again.
template <typename Condition>
bool radio::wait(std::unique_lock<std::mutex>& lock, double timeout, Condition condition)
{
    const bool met = d_changed.wait_for(lock, std::chrono::duration<double>(timeout), condition);
    d_changed.notify_all();
    return met;
}

double radio::in_samples(int64_t tick) const
{
    return static_cast<double>(tick) / static_cast<double>(d_step);
}

bool radio::is_sent(int64_t tick) const
{
    return !d_transmitting || d_sent >= tick + (air::half_filter + held_samples + 1) * d_step;
}

void radio::command(const uhd::stream_cmd_t& order)
{
    const std::lock_guard lock(d_mutex);
    const bool start = order.stream_mode == uhd::stream_cmd_t::STREAM_MODE_START_CONTINUOUS;
    const int64_t tick = order.stream_now ? d_now : order.time_spec.to_ticks(d_tick_rate);
    d_missed_start = start && (d_late_start || tick < d_now);
    d_receiving = start && !d_missed_start;
    d_stopped = !start;
    d_transmitting |= start && d_tx_channels > 0; // in bursts, gr-uhd doesn't say that it starts
    d_next = d_receiving ? tick : d_now;
    d_next_overflow = d_next + d_spacing * d_step;
    d_air.receiver.started = in_samples(d_next);
    d_changed.notify_all();
    d_reported.notify_all();
}

//! The stream then starts again on any tick, and its digital oscillator with it.
bool radio::overflows()
{
    int64_t lost = std::exchange(d_first_loss, 0) * d_step;
    if (d_overflows > 0 && d_next >= d_next_overflow) {
        --d_overflows;
        lost = std::uniform_int_distribution<int64_t>(1, d_spacing / 4)(d_random) * d_step;
        d_next_overflow =
            d_next +
            std::uniform_int_distribution(d_spacing / 2, d_spacing * 3 / 2)(d_random) * d_step;
    }
    if (lost == 0)
        return false;
    // A step near the golden section visits the ticks of a sample evenly.
    d_next += lost + std::llround(0.382 * static_cast<double>(d_step));
    d_air.receiver.started = in_samples(d_next);
    d_changed.notify_all();
    return true;
}

std::vector<std::vector<sample>> radio::receive(size_t most, const std::vector<size_t>& channels,
                                                uhd::rx_metadata_t& facts, double timeout)
{
    std::unique_lock lock(d_mutex);
    facts.reset();
    const int64_t count = std::min(static_cast<int64_t>(most), packet);
    if (std::exchange(d_missed_start, false)) {
        facts.error_code = uhd::rx_metadata_t::ERROR_CODE_LATE_COMMAND;
    } else if (d_receiving && overflows()) {
        facts.error_code = uhd::rx_metadata_t::ERROR_CODE_OVERFLOW;
    } else if (!wait(lock, timeout,
                     [&] { return d_receiving && is_sent(d_next + count * d_step); })) {
        facts.error_code = uhd::rx_metadata_t::ERROR_CODE_TIMEOUT;
    } else {
        facts.has_time_spec = true;
        facts.time_spec = uhd::time_spec_t::from_ticks(d_next, d_tick_rate);
        d_now = d_next + count * d_step;
        d_reported.notify_all();
        return d_air.receive(in_samples(std::exchange(d_next, d_now)), count, channels);
    }
    return {};
}

bool radio::send(const std::vector<sample>& samples, const uhd::tx_metadata_t& facts,
                 double timeout)
{
    std::unique_lock lock(d_mutex);
    if (samples.empty()) { // how gr-uhd starts and stops
        d_transmitting = !facts.end_of_burst;
        d_in_burst = false;
        d_changed.notify_all();
        return true;
    }
    if (!wait(lock, timeout, [&] { return d_stopped || !is_sent(d_next + 4 * packet * d_step); }))
        return false;
    const auto count = static_cast<int64_t>(samples.size());
    // Within a burst the samples follow each other, whatever their times say.
    const bool is_timed = facts.has_time_spec && !d_in_burst;
    const int64_t tick = is_timed ? facts.time_spec.to_ticks(d_tick_rate) : d_sent;
    if (!d_next_fault)
        d_next_fault = tick + d_underflow_spacing * d_step;
    d_stalled_until = std::max({d_stalled_until, d_now, d_sent});
    if (facts.start_of_burst && d_first_late-- <= 0 && d_late_bursts-- > 0)
        d_stalled_until = std::max(d_stalled_until, tick + 1);
    for (int64_t first = 0; first < count; first += packet) {
        const int64_t end = std::min(first + packet, count);
        send_packet(tick + first * d_step, {samples.begin() + first, samples.begin() + end},
                    facts.end_of_burst && end == count);
    }
    d_sent = std::max(d_sent, tick + count * d_step);
    return true;
}

//! As a USRP under its default policy: a packet in error is dropped, and the next is tried.
void radio::send_packet(int64_t tick, std::vector<sample> samples, bool ends_burst)
{
    const auto count = static_cast<int64_t>(samples.size());
    if (!d_in_burst && tick < d_stalled_until)
        return report(event_code::EVENT_CODE_TIME_ERROR, d_stalled_until);
    if (!std::exchange(d_in_burst, true))
        d_air.transmitter.started = in_samples(tick);

    const int64_t sound = std::max<int64_t>((*d_next_fault - tick) / d_step, 0) + held_samples + 8;
    const bool fails = d_underflows + d_lost_packets > 0 && *d_next_fault < tick + count * d_step;
    if (fails) {
        samples.resize(std::min(sound, count - 1));
        const int64_t end = tick + static_cast<int64_t>(samples.size()) * d_step;
        *d_next_fault += d_underflow_spacing * d_step;
        if (d_underflows > 0) {
            --d_underflows;
            d_stalled_until = end + d_underflow_length * d_step;
            report(event_code::EVENT_CODE_UNDERFLOW, end);
            report(event_code::EVENT_CODE_TIME_ERROR, d_stalled_until); // the rest of the packet
        } else {
            --d_lost_packets;
            report(event_code::EVENT_CODE_SEQ_ERROR_IN_BURST, end);
        }
    } else if (ends_burst) {
        report(event_code::EVENT_CODE_BURST_ACK, tick + count * d_step);
    }
    interpolate(tick, std::move(samples));
    d_in_burst = !fails && !ends_burst;
    if (!d_in_burst && !d_keeps_tail)
        d_held.assign(held_samples, {});
}

//! Each sample that goes into the filters pushes an earlier one out.
void radio::interpolate(int64_t tick, std::vector<sample> samples)
{
    samples.insert(samples.begin(), d_held.begin(), d_held.end());
    d_held.assign(samples.end() - held_samples, samples.end());
    samples.resize(samples.size() - held_samples);
    if (!d_stopped)
        d_air.transmit(in_samples(tick) - held_samples, samples);
}

void radio::report(event_code code, int64_t tick)
{
    for (size_t channel = 0; channel < d_tx_channels; ++channel) {
        uhd::async_metadata_t& event = d_events.emplace_back();
        event.channel = channel;
        event.event_code = code;
        event.has_time_spec = true;
        event.time_spec = uhd::time_spec_t::from_ticks(tick, d_tick_rate);
    }
}

bool radio::next_event(uhd::async_metadata_t& event, double timeout)
{
    std::unique_lock lock(d_mutex);
    if (!d_reported.wait_for(lock, std::chrono::duration<double>(timeout), [&] {
            return !d_events.empty() && d_events.front().time_spec.to_ticks(d_tick_rate) <= d_now;
        }))
        return false;
    event = d_events.front();
    d_events.pop_front();
    return true;
}

} // namespace mock
