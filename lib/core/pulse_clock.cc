// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/pulse_clock.h"

#include <cmath>

namespace gr::gpuradar::design {

namespace {

// In samples. A start halfway between two still rounds up if its doubles fall just short.
constexpr long double tie_margin = 1e-6L;

uint64_t fraction_bits(long double value)
{
    const long double fraction = value - std::floor(value);
    return fraction < 1.0L ? static_cast<uint64_t>(std::ldexp(fraction, 64)) : 0;
}

} // namespace

uint64_t phase_step(double cycles, double per)
{
    return fraction_bits(static_cast<long double>(std::fmod(cycles, per)) / per);
}

pulse_clock::pulse_clock(double sample_rate, double prf, double delay)
{
    const auto period = std::llround((sample_rate - std::fmod(sample_rate, prf)) / prf);
    d_period = static_cast<fixed>(period) << 64U | phase_step(sample_rate, prf);
    const long double first = static_cast<long double>(delay) * sample_rate + 0.5L + tie_margin;
    d_first = fixed{static_cast<uint64_t>(first)} << 64U | fraction_bits(first);
}

round_clock::round_clock(std::vector<pulse_clock> clocks, int rows) : d_clocks(std::move(clocks))
{
    if (d_clocks.size() == 1)
        return;
    pulse_clock::fixed round = 0;
    for (pulse_clock& each : d_clocks) {
        each.d_first += round;
        round += each.d_period * rows;
    }
    for (pulse_clock& each : d_clocks) {
        each.d_round = round;
        each.d_round_pulses = d_clocks.size() * rows;
        each.d_rows = rows;
    }
}

round_clock round_clock::continuous(const layout& pulses, double delay)
{
    std::vector<pulse_clock> clocks;
    clocks.reserve(pulses.entries());
    for (int entry = 0; entry < pulses.entries(); ++entry)
        clocks.emplace_back(pulses.sample_rate, pulses.prf_at(entry), delay);
    return {clocks, pulses.pulses_per_cpi};
}

round_clock round_clock::gated(const layout& pulses)
{
    std::vector<pulse_clock> clocks;
    clocks.reserve(pulses.entries());
    for (int entry = 0; entry < pulses.entries(); ++entry)
        clocks.emplace_back(pulses.samples_at(entry), 1, 0);
    return {clocks, pulses.pulses_per_cpi};
}

uint64_t round_clock::first_pulse_from(uint64_t sample) const
{
    const pulse_clock& first = d_clocks[0];
    if (sample <= first.start(0))
        return 0;
    const auto before = pulse_clock::fixed{sample - first.start(0) - 1} << 64U;
    auto pulse =
        static_cast<uint64_t>(d_clocks.size() == 1 ? before / first.d_period
                                                   : before / first.d_round * first.d_round_pulses);
    if (d_clocks.size() > 1) {
        while (start(pulse + first.d_rows) < sample)
            pulse += first.d_rows;
        if (start(pulse) + 1 < sample)
            pulse += static_cast<uint64_t>((pulse_clock::fixed{sample - start(pulse) - 1} << 64U) /
                                           of(pulse / first.d_rows).d_period);
    }
    while (start(pulse) < sample)
        ++pulse;
    return pulse;
}

} // namespace gr::gpuradar::design
