// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/adaptive/spec.h"

namespace gr::gpuradar::engine {

//! Refuses an input that can't train so many weights.
snapshots snapshots_of(const layout& input, int doppler_bins);

//! The Doppler window that STAP's bins make together where there is only noise.
real_taps combined_window(const layout& maps, const snapshots& where);

weight_spec planned_weights(const layout& input, const std::vector<complex_taps>& beams,
                            double loading_db, int doppler_bins, int max_cpis);

} // namespace gr::gpuradar::engine
