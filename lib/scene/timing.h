// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/pulse_clock.h"

#include <gnuradio/gpuradar/layout.h>

#include <algorithm>
#include <cmath>

namespace gr::gpuradar::simulation {

//! The layout of the CPIs that have PRF number \p index.
inline layout entry_of(const layout& pulses, int index)
{
    return pulses.round.empty() ? pulses : pulses.entry(index);
}

//! How many of a window's \p cells lie before \p place, which is in samples. One that misses it
//! only by rounding doesn't.
inline int samples_before(double place, int cells)
{
    return static_cast<int>(std::clamp<double>(std::ceil(place - 1e-6), 0, cells));
}

//! When pulses leave and windows open. The transmitter was already running before pulse 0.
//! With several PRFs, a pulse is followed by the interval of its own CPI, and windows are gated.
class timing
{
public:
    explicit timing(const layout& pulses)
        : d_rate(pulses.sample_rate), d_prf(pulses.prf), d_delay(pulses.window_delay),
          d_pause(pulses.frame_period > 0 ? pulses.frame_period - pulses.cpi_duration_s() : 0.0),
          d_rows(pulses.pulses_per_cpi), d_gated(pulses.gated), d_transmitter(d_rate, d_prf, 0.0),
          d_windows(d_rate, d_prf, d_delay)
    {
        for (size_t entry = 0; entry < pulses.round.size(); ++entry) {
            d_prfs.push_back(pulses.prf_at(entry));
            d_starts.push_back(pulses.time_s(entry + 1));
        }
    }

    double transmit_time(int64_t pulse) const
    {
        if (!d_prfs.empty())
            return time_in_turn(pulse);
        return d_gated ? pulse / d_prf + paused_before(pulse) : transmit_sample(pulse) / d_rate;
    }

    //! The seconds from pulse \p sent to \p pulse, if there are no frames.
    double between(int64_t sent, int64_t pulse) const
    {
        if (d_prfs.empty())
            return (pulse - sent) / d_prf;
        // Leaving out whole rounds keeps the difference as precise late in a run as early.
        const int64_t earlier = pulse - pulse % round_pulses();
        return time_in_turn(pulse - earlier) - time_in_turn(sent - earlier);
    }

    //! The pulse that left nearest to \p seconds before \p pulse, if there are no frames.
    int64_t pulse_before(int64_t pulse, double seconds) const
    {
        if (d_prfs.empty())
            return pulse - std::llround(seconds * d_prf);
        const int64_t earlier = pulse - pulse % round_pulses();
        const double time = time_in_turn(pulse - earlier) - seconds;
        const double rounds = std::floor(time / d_starts.back());
        const double rest = time - rounds * d_starts.back();
        const auto later = std::upper_bound(d_starts.begin() + 1, d_starts.end() - 1, rest);
        const int64_t entry = later - d_starts.begin() - 1;
        return earlier + std::llround(rounds) * round_pulses() + entry * d_rows +
               std::llround((rest - d_starts[entry]) * d_prfs[entry]);
    }

    //! The samples from the start of pulse \p sent to the window of \p pulse.
    double window_lag(int64_t pulse, int64_t sent) const
    {
        if (d_gated)
            return (between(sent, pulse) + (paused_before(pulse) - paused_before(sent)) + d_delay) *
                   d_rate;
        return static_cast<int64_t>(d_windows.start(pulse)) - transmit_sample(sent);
    }

    //! The whole samples by which rounding makes a window late on its own pulse: −1, 0 or 1.
    int window_jitter(int64_t pulse) const
    {
        return static_cast<int>(window_lag(pulse, pulse) - window_lag(0, 0));
    }

    //! The phase, in cycles, of an oscillator that has run since time 0, as a window opens.
    double oscillator_cycles(double frequency, uint64_t pulse) const
    {
        const uint64_t phase = d_gated
                                   ? phase_at_pulse(frequency, pulse)
                                   : d_windows.start(pulse) * design::phase_step(frequency, d_rate);
        return std::ldexp(static_cast<double>(phase), -64) + (d_gated ? frequency * d_delay : 0.0);
    }

private:
    int64_t round_pulses() const { return static_cast<int64_t>(d_prfs.size()) * d_rows; }

    double time_in_turn(int64_t pulse) const
    {
        const int64_t rest = (pulse % round_pulses() + round_pulses()) % round_pulses();
        const int64_t rounds = (pulse - rest) / round_pulses();
        return rounds * d_starts.back() + d_starts[rest / d_rows] +
               rest % d_rows / d_prfs[rest / d_rows];
    }

    //! In units of 2^-64 cycles, summed over the intervals of each PRF.
    uint64_t phase_at_pulse(double frequency, uint64_t pulse) const
    {
        if (d_prfs.empty())
            return pulse * design::phase_step(frequency, d_prf);
        auto rest = static_cast<int64_t>(pulse % round_pulses());
        uint64_t phase = 0;
        for (const double prf : d_prfs) {
            phase += (pulse / round_pulses() * d_rows + std::clamp<int64_t>(rest, 0, d_rows)) *
                     design::phase_step(frequency, prf);
            rest -= d_rows;
        }
        return phase;
    }

    //! The seconds between frames, from time 0 to \p pulse.
    double paused_before(int64_t pulse) const
    {
        return std::floor(static_cast<double>(pulse) / d_rows) * d_pause;
    }

    int64_t transmit_sample(int64_t pulse) const
    {
        const auto sample = static_cast<int64_t>(d_transmitter.start(std::abs(pulse)));
        return pulse < 0 ? -sample : sample;
    }

    double d_rate, d_prf, d_delay, d_pause;
    int d_rows;
    bool d_gated;
    design::pulse_clock d_transmitter, d_windows;
    std::vector<double> d_prfs;        // empty with one PRF
    std::vector<double> d_starts{0.0}; // s, of the first round's CPIs and of the second round
};

} // namespace gr::gpuradar::simulation
