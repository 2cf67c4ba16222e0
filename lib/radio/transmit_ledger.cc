// SPDX-License-Identifier: GPL-3.0-or-later
#include "radio/transmit_ledger.h"

namespace gr::gpuradar {

namespace {

using kind = transmit_event::kind;

// After a fault, the radio takes up a stream again with a packet. None has more samples than this.
constexpr int64_t longest_packet = 4096;

} // namespace

std::vector<transmit_event> transmit_event::read(const pmt::pmt_t& message)
{
    static const std::map<std::string, kind> kinds{
        {"burst_ack", kind::acknowledged}, {"time_error", kind::late},
        {"underflow", kind::underflow},    {"underflow_in_packet", kind::underflow},
        {"seq_error", kind::lost},         {"seq_error_in_burst", kind::lost}};
    static const pmt::pmt_t code_key = pmt::intern("event_code"),
                            time_key = pmt::intern("time_spec"),
                            channel_key = pmt::intern("channel");
    if (!pmt::is_pair(message) || !pmt::is_dict(pmt::cdr(message)))
        return {};
    const auto fact = [&](const pmt::pmt_t& key) {
        return pmt::dict_ref(pmt::cdr(message), key, pmt::PMT_NIL);
    };
    const pmt::pmt_t time = fact(time_key), channel = fact(channel_key);
    transmit_event event{{}, pmt::is_uint64(channel) ? pmt::to_uint64(channel) : 0, {}};
    if (pmt::is_pair(time) && pmt::is_integer(pmt::car(time)) && pmt::is_real(pmt::cdr(time)))
        event.seconds =
            static_cast<long double>(pmt::to_long(pmt::car(time))) + pmt::to_double(pmt::cdr(time));

    std::vector<transmit_event> events;
    for (pmt::pmt_t codes = fact(code_key); pmt::is_pair(codes); codes = pmt::cdr(codes))
        if (const auto known = kinds.find(pmt::write_string(pmt::car(codes))); known != kinds.end())
            events.emplace_back(event).what = known->second;
    return events;
}

transmit_ledger::transmit_ledger(const layout& stream, uint64_t pulses)
    : d_windows(stream), d_clock(design::round_clock::continuous(stream, 0)), d_rows(stream.rows),
      d_pulses(pulses)
{
}

//! How many pulses start at or before \p sample.
uint64_t transmit_ledger::pulses_due(int64_t sample) const
{
    return sample < 0 ? 0 : std::min(d_clock.first_pulse_from(sample + 1), d_pulses);
}

int64_t transmit_ledger::window_end(uint64_t pulse) const
{
    return d_windows.start(pulse / d_rows, static_cast<int>(pulse % d_rows)) +
           d_windows.length(pulse / d_rows);
}

void transmit_ledger::note(const transmit_event& event, int64_t at, radio_totals& totals)
{
    const uint64_t due = pulses_due(event.what == kind::acknowledged ? at - 1 : at);
    if (due == 0) // of an earlier run
        return;
    if (event.what == kind::acknowledged)
        return acknowledge(due - 1);

    // Whether the fault also spoils the unsettled pulses before it. Without acknowledgements, no
    // news of those means that they were sent. But a late packet finds the transmitter idle, as it
    // has been since its last event.
    const bool looks_back = event.what == kind::late || d_acknowledging;
    const uint64_t first = looks_back ? std::min(d_next, due - 1) : due - 1;
    const uint64_t first_unknown = std::max({first, d_next, d_doubt_end});
    if (first_unknown < due && window_end(first_unknown) <= d_passed)
        ++totals.told_too_late;
    spoil(d_next, std::min(d_doubt_end, first));
    spoil(first, due);
    if (event.what == kind::late)
        totals.late_bursts += due - std::min(d_next, due);
    else
        count(event, totals);
    d_next = std::max(d_next, due);
    // After an underflow the transmitter is silent until the host's next packet, which is late.
    d_doubt_end = event.what == kind::underflow
                      ? d_pulses
                      : pulses_due(at + (event.what == kind::lost ? 2 : 1) * longest_packet);
}

void transmit_ledger::note_untimed(const transmit_event& event, int64_t earliest, int64_t latest,
                                   radio_totals& totals)
{
    if (event.what == kind::acknowledged)
        return;
    count(event, totals);
    spoil(std::max<uint64_t>(pulses_due(earliest), 1) - 1, pulses_due(latest + longest_packet));
}

//! Notes that \p pulse was sent whole. A radio under load drops acknowledgements, so a missing one
//! alone spoils no earlier pulse.
void transmit_ledger::acknowledge(uint64_t pulse)
{
    if (pulse < d_next)
        return;
    const bool is_break = pulse > d_next && std::exchange(d_expects_break, false);
    spoil(d_next, is_break && d_acknowledging ? pulse : std::min(d_doubt_end, pulse));
    d_acknowledging = d_acknowledging || d_last_acknowledged == pulse - 1;
    d_last_acknowledged = pulse;
    d_next = pulse + 1;
    d_doubt_end = 0;
}

//! Each channel of a transmitter reports the same fault, which counts once.
void transmit_ledger::count(const transmit_event& event, radio_totals& totals)
{
    uint64_t& total = event.what == kind::late        ? totals.late_bursts
                      : event.what == kind::underflow ? totals.underflows
                                                      : totals.packets_lost;
    const uint64_t own = ++d_counts[{event.what, event.channel}];
    total += std::none_of(d_counts.begin(), d_counts.end(), [&](const auto& other) {
        const auto [what, channel] = other.first;
        return what == event.what && channel != event.channel && other.second >= own;
    });
}

void transmit_ledger::spoil(uint64_t first, uint64_t end)
{
    if (first >= end)
        return;
    for (; !d_spoiled.empty() && d_spoiled.back().second >= first; d_spoiled.pop_back()) {
        first = std::min(first, d_spoiled.back().first);
        end = std::max(end, d_spoiled.back().second);
    }
    d_spoiled.emplace_back(first, end);
}

int64_t transmit_ledger::settled() const
{
    return d_next < d_pulses ? static_cast<int64_t>(d_clock.start(d_next)) : INT64_MAX;
}

void transmit_ledger::settle(int64_t end)
{
    d_acknowledging = false;
    spoil(d_next, std::min(d_doubt_end, pulses_due(end - 1)));
}

bool transmit_ledger::withholds(int64_t at, int& items)
{
    while (!d_spoiled.empty() && window_end(d_spoiled.front().second - 1) <= at)
        d_spoiled.pop_front();
    if (d_spoiled.empty())
        return false;
    const auto begin = static_cast<int64_t>(d_clock.start(d_spoiled.front().first));
    const int64_t change = at < begin ? begin : window_end(d_spoiled.front().second - 1);
    items = static_cast<int>(std::min<int64_t>(items, change - at));
    return at >= begin;
}

} // namespace gr::gpuradar
