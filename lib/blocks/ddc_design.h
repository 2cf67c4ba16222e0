// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engine/specs.h"

namespace gr::gpuradar {

//! Checks a DDC's arguments and returns its low-pass, of unit gain.
real_taps ddc_filter(const layout& input, double if_frequency, int decimation, double bandwidth,
                     const real_taps& taps);

//! The spec of a DDC whose oscillator restarts in each row.
engine::ddc_spec ddc_spec_for(const layout& input, double if_frequency, int decimation,
                              real_taps filter);

} // namespace gr::gpuradar
