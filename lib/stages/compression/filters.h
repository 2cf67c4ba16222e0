// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

// Filters along range.
namespace gr::gpuradar::design {

//! The replica times a window, scaled to unit energy.
complex_taps matched_filter(const complex_taps& replica, const std::string& window,
                            double sidelobe_db);

//! The unit-energy filter of \p taps with the least sidelobe energy. The replica lies under its
//! middle, (taps − replica length) div 2 taps from its start. Lags less than \p main_lobe samples
//! from the peak don't count as sidelobes.
complex_taps mismatched_filter(const complex_taps& replica, int taps, int main_lobe);

//! \p filter, later by a fraction of a sample, at the same length and with unit energy.
complex_taps delayed(const complex_taps& filter, double samples);

} // namespace gr::gpuradar::design
