// SPDX-License-Identifier: GPL-3.0-or-later
#include "radio/radio_health.h"

#include "core/window_timing.h"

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

void measure_windows(radio_totals& totals, const layout& pulses, radio_format format,
                     const gr_vector_const_void_star& inputs, int64_t position, int items)
{
    const window_timing timing(pulses);
    const int64_t end = position + items;
    for (uint64_t pulse = timing.first_unfinished(position);; ++pulse) {
        const int64_t start =
            timing.start(pulse / pulses.rows, static_cast<int>(pulse % pulses.rows));
        if (start >= end)
            break;
        const int64_t first = std::max(start, position) - position;
        const int64_t count = std::min(start + timing.length(), end) - position - first;
        for (size_t port = 0; port < inputs.size(); ++port) {
            if (format.is_int16)
                measure<int>(totals, port, static_cast<const int16_t*>(inputs[port]) + 2 * first,
                             count, radio_format::int16_full_scale);
            else
                measure<float>(totals, port, static_cast<const float*>(inputs[port]) + 2 * first,
                               count, 1);
        }
    }
}

std::map<std::string, std::string> troubles(const radio_totals& totals, bool listened)
{
    std::map<std::string, std::string> found;
    if (totals.late_bursts > 0)
        found["late"] = fmt::format(
            "{} pulses reached the radio too late and weren't sent, so their CPIs are "
            "dropped. If they were the first, start later (start_delay); otherwise lower the PRF "
            "or the load on the host, or send a continuous train",
            totals.late_bursts);
    if (totals.underflows > 0)
        found["underflow"] = fmt::format(
            "the transmitter ran out of samples {} times (underflow), and those CPIs are "
            "dropped; send bursts, or lower the sample rate or the load on the host",
            totals.underflows);
    if (totals.packets_lost > 0)
        found["packets"] = fmt::format(
            "packets for the transmitter were lost {} times, and those CPIs are dropped; check the "
            "cable, the link's MTU and the host's send buffer",
            totals.packets_lost);
    if (totals.told_too_late > 0)
        found["told"] = fmt::format(
            "{} of the transmitter's faults were reported after their samples had passed, so "
            "those CPIs may have false plots; lower the load on the host",
            totals.told_too_late);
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
