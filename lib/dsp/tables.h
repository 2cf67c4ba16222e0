// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

// Tables that both back ends work out in float64 and round once.
namespace gr::gpuradar::engine {

using complex_floats = std::vector<std::complex<float>>;

inline std::vector<float> to_floats(const real_taps& taps) { return {taps.begin(), taps.end()}; }
inline complex_floats to_floats(const complex_taps& taps) { return {taps.begin(), taps.end()}; }

//! The least length from \p least up whose prime factors are 2, 3, 5 and 7.
int smooth_length(int least);

//! conj(FFT(filter)) / length: what an unscaled FFT pair needs to correlate with the filter.
complex_floats correlation_spectrum(const complex_taps& filter, int length);

constexpr size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

template <typename T>
constexpr T parts_of(T total, T each)
{
    return (total + each - 1) / each;
}

} // namespace gr::gpuradar::engine
