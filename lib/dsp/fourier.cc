// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/fourier.h"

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
    complex_taps bins = values;
    if (size > 1) // Eigen has no FFT of one point
        Eigen::FFT<double>().fwd(bins, values);
    return bins;
}

complex_taps inverse_spectrum(const complex_taps& bins)
{
    complex_taps values;
    Eigen::FFT<double>().inv(values, bins);
    return values;
}

complex_taps interpolate(const complex_taps& values, size_t factor)
{
    const size_t size = power_of_two_from(2 * values.size()); // so that the ends don't meet
    const complex_taps bins = spectrum(values, size);
    complex_taps made(values.size() * factor);
    for (size_t step = 0; step < factor; ++step) {
        complex_taps advanced = bins;
        for (size_t k = 0; k < size; ++k)
            advanced[k] *= phasor(std::remainder(static_cast<double>(k) / size, 1) * step / factor);
        advanced = inverse_spectrum(advanced);
        for (size_t m = 0; m < values.size(); ++m)
            made[m * factor + step] = advanced[m];
    }
    return made;
}

} // namespace gr::gpuradar::design
