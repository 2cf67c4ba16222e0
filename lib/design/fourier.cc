// SPDX-License-Identifier: GPL-3.0-or-later
#include "design/fourier.h"

#include <unsupported/Eigen/FFT>

namespace gr::gpuradar::design {

std::complex<double> phasor(double cycles)
{
    return std::polar(1.0, two_pi * (cycles - std::rint(cycles)));
}

size_t power_of_two_from(size_t length)
{
    size_t size = 2;
    while (size < length)
        size *= 2;
    return size;
}

complex_taps spectrum(complex_taps values, size_t size)
{
    values.resize(size);
    complex_taps bins;
    Eigen::FFT<double>().fwd(bins, values);
    return bins;
}

complex_taps inverse_spectrum(const complex_taps& bins)
{
    complex_taps values;
    Eigen::FFT<double>().inv(values, bins);
    return values;
}

} // namespace gr::gpuradar::design
