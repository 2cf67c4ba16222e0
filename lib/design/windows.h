// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::design {

//! A symmetric window of unit energy: rect, hamming, hann, blackman_harris, kaiser, taylor (nbar 4)
//! or chebyshev. The last three have their highest sidelobe \p sidelobe_db down.
real_taps window(const std::string& name, int length, double sidelobe_db);

} // namespace gr::gpuradar::design
