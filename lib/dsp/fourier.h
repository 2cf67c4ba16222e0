// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

// Transforms in float64, for design work.
namespace gr::gpuradar::design {

inline constexpr double two_pi = 2 * M_PI;

//! exp(j2π·cycles), accurate however many whole cycles there are.
std::complex<double> phasor(double cycles);

//! The least power of two, from 2 up, that is at least \p length.
size_t power_of_two_from(size_t length);

//! The FFT of \p values, zero-padded to \p size. Sizes with a large prime factor are slow.
complex_taps spectrum(complex_taps values, size_t size);

//! The inverse of spectrum().
complex_taps inverse_spectrum(const complex_taps& bins);

//! \p factor samples for each of \p values, band-limited, of which the first is the value itself.
complex_taps interpolate(const complex_taps& values, size_t factor);

template <typename T>
double energy(const std::vector<T>& values)
{
    double sum = 0.0;
    for (const T& value : values)
        sum += std::norm(value);
    return sum;
}

template <typename T>
std::vector<T> with_unit_energy(std::vector<T> values)
{
    const double scale = 1 / std::sqrt(energy(values));
    for (T& value : values)
        value *= scale;
    return values;
}

} // namespace gr::gpuradar::design
