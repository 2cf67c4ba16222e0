// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::design {

//! A symmetric window of unit energy: rect, hamming, hann, blackman_harris, kaiser, taylor (nbar 4)
//! or chebyshev. The last three have their highest sidelobe \p sidelobe_db down.
real_taps window(const std::string& name, int length, double sidelobe_db);

//! F[m], from m = 1, of the Taylor taper 1 + 2·Σ F[m]·cos(2π·m·u) over −½ ≤ u ≤ ½.
real_taps taylor_coefficients(double sidelobe_db);

//! A Kaiser window of shape \p beta, with a peak of 1.
real_taps kaiser_window(int length, double beta);

} // namespace gr::gpuradar::design
