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
    : d_period(std::llround((sample_rate - std::fmod(sample_rate, prf)) / prf)),
      d_period_fraction(phase_step(sample_rate, prf))
{
    const long double first = static_cast<long double>(delay) * sample_rate + 0.5L + tie_margin;
    d_first = static_cast<uint64_t>(first);
    d_first_fraction = fraction_bits(first);
}

uint64_t pulse_clock::first_pulse_from(uint64_t sample) const
{
    if (sample <= d_first)
        return 0;
    const long double period =
        d_period + std::ldexp(static_cast<long double>(d_period_fraction), -64);
    auto pulse = static_cast<uint64_t>((sample - d_first - 1) / period);
    while (start(pulse) < sample)
        ++pulse;
    return pulse;
}

} // namespace gr::gpuradar::design
