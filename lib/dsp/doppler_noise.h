// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <unordered_map>

namespace gr::gpuradar::design {

//! doppler_covariance() for many pairs of bins: the work that pairs share is done once.
class doppler_noise
{
public:
    explicit doppler_noise(const doppler_filters& filters);

    std::complex<double> covariance(int first, int second);

    //! Bins to one resolution cell: more than 1 with zero padding.
    int oversampling() const;

private:
    int wrap(int64_t bin) const;
    std::complex<double> fft_covariance(int first, int second);
    std::complex<double> taken_with_mean(int first, int second);
    std::complex<double> window_sum(int bin);
    std::complex<double> bank_covariance(int first, int second);
    const complex_taps& window_spectra(int spacing);

    doppler_filters d_filters;
    real_taps d_pulse_covariance;        // of the canceller's output, by lag
    complex_taps d_twiddles;             // exp(−j2πn/bins)
    std::vector<complex_taps> d_weights; // of each bank row, on the pulses before the canceller
    std::unordered_map<int64_t, complex_taps> d_spectra;
    std::unordered_map<int64_t, std::complex<double>> d_pairs, d_window_sums;
};

} // namespace gr::gpuradar::design
