// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/pulse_clock.h"
#include "dsp/tables.h"

namespace gr::gpuradar::engine {

//! The DDC's phase in units of 2^-64 of a turn, worked out from indices so that it can't drift.
struct oscillator {
    uint64_t per_sample;
    uint64_t per_pulse; //!< or, if windows follow the clock, for each sample before the window
    uint64_t offset;
    bool follows_clock;
    design::pulse_clock clock;

    GPURADAR_HOST_DEVICE uint64_t phase(uint64_t pulse, int64_t sample) const
    {
        const uint64_t window = per_pulse * (follows_clock ? clock.start(pulse) : pulse);
        return offset + window + per_sample * static_cast<uint64_t>(sample);
    }

    //! \p phase in half turns, from −1 to 1.
    GPURADAR_HOST_DEVICE static double half_turns(uint64_t phase)
    {
        return static_cast<double>(static_cast<int64_t>(phase)) * 0x1p-63;
    }
};

//! exp(−j·phase) of the first \p count samples from one of phase 0.
inline complex_floats mixer_table(const oscillator& mixer, int count)
{
    complex_floats table(count);
    for (int i = 0; i < count; ++i)
        table[i] = std::polar(1.0, -M_PI * oscillator::half_turns(mixer.per_sample * i));
    return table;
}

} // namespace gr::gpuradar::engine
