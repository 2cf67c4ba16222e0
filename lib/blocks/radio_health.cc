// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/radio_health.h"

#include "blocks/radio_stream.h"

namespace gr::gpuradar {

namespace {

// A 12-bit converter's largest value is a little under full scale.
constexpr float clipping_level = 0.99F;
// Half a step of a 12-bit converter: any receiver's own noise is more.
constexpr double silence_level = 1.0 / 4096;

template <typename Wide, typename Part>
void measure(radio_totals& totals, size_t channel, const Part* parts, size_t count,
             float full_scale)
{
    const auto limit = static_cast<Wide>(clipping_level * full_scale);
    Wide peak = 0;
    uint32_t clipped = 0;
    for (size_t i = 0; i < count; ++i) {
        const Wide larger = std::max<Wide>(std::abs(parts[2 * i]), std::abs(parts[2 * i + 1]));
        peak = std::max(peak, larger);
        clipped += larger >= limit;
    }
    totals.clipped[channel] += clipped;
    totals.peak[channel] = std::max<double>(totals.peak[channel], peak / full_scale);
}

} // namespace

void count_events(radio_totals& totals, const pmt::pmt_t& message)
{
    static const pmt::pmt_t key = pmt::intern("event_code");
    if (!pmt::is_pair(message) || !pmt::is_dict(pmt::cdr(message)))
        return;
    for (pmt::pmt_t events = pmt::dict_ref(pmt::cdr(message), key, pmt::PMT_NIL);
         pmt::is_pair(events); events = pmt::cdr(events)) {
        const std::string event = pmt::write_string(pmt::car(events));
        totals.late_bursts += event == "time_error";
        totals.underflows += event == "underflow" || event == "underflow_in_packet";
        totals.packets_lost += event == "seq_error" || event == "seq_error_in_burst";
    }
}

void measure_level(radio_totals& totals, size_t channel, const int16_t* parts, size_t count)
{
    measure<int>(totals, channel, parts, count, radio_format::int16_full_scale);
}

void measure_level(radio_totals& totals, size_t channel, const float* parts, size_t count)
{
    measure<float>(totals, channel, parts, count, 1);
}

std::map<std::string, std::string> troubles(const radio_totals& totals, bool listened)
{
    std::map<std::string, std::string> found;
    if (totals.late_bursts > 0)
        found["late"] = fmt::format(
            "{} bursts reached the radio too late and weren't sent, so their pulses have no "
            "echoes. If they were the first, start later (start_delay); otherwise lower the PRF "
            "or the load on the host, or send a continuous train",
            totals.late_bursts);
    if (totals.underflows > 0)
        found["underflow"] = fmt::format(
            "the transmitter ran out of samples {} times (underflow), which cuts pulses short or "
            "delays them; send bursts, or lower the sample rate or the load on the host",
            totals.underflows);
    if (totals.packets_lost > 0)
        found["packets"] = fmt::format("packets for the transmitter were lost {} times; check the "
                                       "cable, the link's MTU and the host's send buffer",
                                       totals.packets_lost);
    if (totals.late_start > 0)
        found["start"] = fmt::format(
            "the first sample came {:.6f} s after the start time, and the CPIs before it are "
            "dropped; start later (start_delay), and check that the radio's clock was set",
            totals.late_start);
    for (size_t channel = 0; channel < totals.peak.size(); ++channel) {
        const std::string kind = fmt::format("channel {}", channel);
        if (totals.clipped[channel] > 0)
            found[kind + " clips"] = fmt::format(
                "{} clipped {} samples in its receive windows, which makes false targets; lower "
                "the receive or the transmit gain, or open the window after the leakage "
                "(window_delay)",
                kind, totals.clipped[channel]);
        else if (listened && totals.peak[channel] < silence_level)
            found[kind + " silent"] =
                fmt::format("{} is silent: no sample has reached -72 dB of full scale; raise the "
                            "receive gain, and check the antenna port and its cable",
                            kind);
    }
    return found;
}

} // namespace gr::gpuradar
