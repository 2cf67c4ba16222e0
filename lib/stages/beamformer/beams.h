// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::design {

//! Unit-energy weights w of a uniform line array, a row per beam: beam b is Σ conj(w[b][n])·x[n].
std::vector<complex_taps> line_array_weights(int channels, double spacing_wavelengths,
                                             const std::vector<double>& angles_deg,
                                             const std::string& window, double sidelobe_db);

} // namespace gr::gpuradar::design
