// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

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
        const auto fraction = static_cast<unsigned __int128>(pulse) * d_period_fraction;
        return d_first + pulse * d_period +
               static_cast<uint64_t>((fraction + d_first_fraction) >> 64U);
    }

    //! The first pulse whose window starts at or after \p sample.
    uint64_t first_pulse_from(uint64_t sample) const;

private:
    uint64_t d_period, d_period_fraction;
    uint64_t d_first, d_first_fraction;
};

//! The fractional part of cycles/per, in units of 2^-64.
uint64_t phase_step(double cycles, double per);

} // namespace gr::gpuradar::design
