// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

// Filters along the pulses of a CPI.
namespace gr::gpuradar::design {

//! The binomial canceller of so many pulses: 1, −1 or 1, −2, 1 and so on.
real_taps canceller(int pulses);

//! Two cancellers, one after the other, as one.
real_taps cascade(const real_taps& first, const real_taps& second);

//! A doppler_filters::bank of unit-energy rows that rejects Gaussian clutter at zero Doppler. Row r
//! is tuned to bin r − bins div 2. \p clutter_width is a standard deviation, over the PRF. The bank
//! follows \p canceller, which leaves \p pulses pulses.
complex_taps doppler_bank(int pulses, int bins, double clutter_width, double clutter_to_noise_db,
                          double sidelobe_db, const real_taps& canceller);

} // namespace gr::gpuradar::design
