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

complex_floats mixer_table(const oscillator& mixer, int count)
{
    complex_floats table(count);
    for (int i = 0; i < count; ++i)
        table[i] = std::polar(1.0, -M_PI * oscillator::half_turns(mixer.per_sample * i));
    return table;
}

complex_floats beam_matrix(const std::vector<complex_taps>& weights)
{
    complex_floats matrix;
    for (const complex_taps& beam : weights)
        for (const std::complex<double>& weight : beam)
            matrix.emplace_back(std::conj(weight));
    return matrix;
}

} // namespace gr::gpuradar::engine
