// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/tables.h"

#include "dsp/fourier.h"

namespace gr::gpuradar::engine {

int smooth_length(int least)
{
    for (int length = least;; ++length) {
        int rest = length;
        for (const int prime : {2, 3, 5, 7})
            while (rest % prime == 0)
                rest /= prime;
        if (rest == 1)
            return length;
    }
}

complex_floats correlation_spectrum(const complex_taps& filter, int length)
{
    complex_taps spectrum = design::spectrum(filter, length);
    for (std::complex<double>& bin : spectrum)
        bin = std::conj(bin) / static_cast<double>(length);
    return to_floats(spectrum);
}

} // namespace gr::gpuradar::engine
