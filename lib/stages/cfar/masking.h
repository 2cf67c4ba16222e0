// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_multipliers.h"

namespace gr::gpuradar::design {

/*!
 * Throws std::invalid_argument if the detector would report a strong target's range sidelobes in
 * place of its peak. That needs a threshold that one side can set alone: at the ends of the echo
 * that side is empty, while at the peak both sides are full.
 */
void check_finds_peaks(const layout& map, const cfar_window& window,
                       const cfar_multipliers& multipliers);
//! The same before anything is solved. It takes the textbook's multiplier, and so refuses less.
void check_finds_peaks(const layout& map, const cfar_window& window, double pfa);

} // namespace gr::gpuradar::design
