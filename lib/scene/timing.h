// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/pulse_clock.h"

#include <gnuradio/gpuradar/layout.h>

#include <cmath>

namespace gr::gpuradar::simulation {

//! When pulses leave and windows open. The transmitter was already running before pulse 0.
class timing
{
public:
    explicit timing(const layout& pulses)
        : d_rate(pulses.sample_rate), d_prf(pulses.prf), d_delay(pulses.window_delay),
          d_pause(pulses.frame_period > 0 ? pulses.frame_period - pulses.cpi_duration_s() : 0.0),
          d_rows(pulses.pulses_per_cpi), d_gated(pulses.gated), d_transmitter(d_rate, d_prf, 0.0),
          d_windows(d_rate, d_prf, d_delay)
    {
    }

    double transmit_time(int64_t pulse) const
    {
        return d_gated ? pulse / d_prf + paused_before(pulse) : transmit_sample(pulse) / d_rate;
    }

    //! The samples from the start of pulse \p sent to the window of \p pulse.
    double window_lag(int64_t pulse, int64_t sent) const
    {
        if (d_gated)
            return ((pulse - sent) / d_prf + (paused_before(pulse) - paused_before(sent)) +
                    d_delay) *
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
                                   ? pulse * design::phase_step(frequency, d_prf)
                                   : d_windows.start(pulse) * design::phase_step(frequency, d_rate);
        return std::ldexp(static_cast<double>(phase), -64) + (d_gated ? frequency * d_delay : 0.0);
    }

private:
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
};

} // namespace gr::gpuradar::simulation
