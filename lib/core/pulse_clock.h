// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <gnuradio/gpuradar/layout.h>

#include <cstdint>

namespace gr::gpuradar::design {

//! Where each pulse's window starts in a continuous stream, in fixed point so that nothing drifts.
class pulse_clock
{
public:
    //! Window n starts at the sample nearest to (n/prf + delay)·sample_rate, ties going up.
    pulse_clock(double sample_rate, double prf, double delay);

    GPURADAR_HOST_DEVICE uint64_t start(uint64_t pulse) const
    {
        const fixed later = d_round_pulses == 0
                                ? pulse * d_period
                                : pulse / d_round_pulses * d_round + pulse % d_rows * d_period;
        return static_cast<uint64_t>((d_first + later) >> 64U);
    }

private:
    friend class round_clock;
    using fixed = unsigned __int128; //!< samples, with 64 bits of fraction

    fixed d_period, d_first;
    // For one of several PRFs: a round of their CPIs, in samples and in pulses, and a CPI's pulses.
    fixed d_round = 0;
    uint64_t d_round_pulses = 0, d_rows = 0;
};

//! The clocks of all the PRFs that a radar's CPIs take in turn.
class round_clock
{
public:
    //! Of a continuous stream, \p delay after each transmission.
    static round_clock continuous(const layout& pulses, double delay);
    //! Of windows that lie back to back.
    static round_clock gated(const layout& pulses);

    //! The clock that is right for the pulses of \p cpi, and of its PRF's other CPIs.
    const pulse_clock& of(uint64_t cpi) const { return d_clocks[cpi % d_clocks.size()]; }
    uint64_t start(uint64_t pulse) const
    {
        return (d_clocks.size() == 1 ? d_clocks[0] : of(pulse / d_clocks[0].d_rows)).start(pulse);
    }
    //! The first pulse whose window starts at or after \p sample.
    uint64_t first_pulse_from(uint64_t sample) const;

private:
    round_clock(std::vector<pulse_clock> clocks, int rows);

    std::vector<pulse_clock> d_clocks;
};

//! The fractional part of cycles/per, in units of 2^-64.
uint64_t phase_step(double cycles, double per);

} // namespace gr::gpuradar::design
