// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

// What a layout's filters make of white noise.
namespace gr::gpuradar::design {

//! E[y[k + lag]·conj(y[k])] over the cells' power, for lags 0 to \p lags − 1.
complex_taps range_correlation(const range_filters& filters, int lags);

//! E[y[first]·conj(y[second])] between two signed Doppler bins, which wrap, for noise of unit power
//! in each pulse. Filters with no window and no bank have independent bins of unit power.
std::complex<double> doppler_covariance(const doppler_filters& filters, int first, int second);

} // namespace gr::gpuradar::design
