// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/noise_model.h"

#include "core/checks.h"
#include "dsp/doppler_noise.h"

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

using complex = std::complex<double>;

//! Σ conj(taps[m])·taps[m + lag], for a lag that isn't negative.
template <typename T>
complex autocorrelation(const std::vector<T>& taps, size_t lag)
{
    complex sum = 0.0;
    for (size_t m = 0; m + lag < taps.size(); ++m)
        sum += std::conj(taps[m]) * taps[m + lag];
    return sum;
}

complex_taps twiddles(size_t points)
{
    complex_taps turns(points);
    for (size_t n = 0; n < points; ++n)
        turns[n] = std::polar(1.0, -2 * M_PI * n / points);
    return turns;
}

complex_taps fmcw_covariance(const real_taps& window, int lags)
{
    const complex_taps turns = twiddles(window.size());
    complex_taps covariance(lags);
    for (size_t lag = 0; lag < covariance.size(); ++lag)
        for (size_t n = 0; n < window.size(); ++n)
            covariance[lag] += window[n] * window[n] * std::conj(turns[lag * n % window.size()]);
    return covariance;
}

complex_taps pulsed_covariance(const range_filters& filters, int lags)
{
    const real_taps ddc = filters.ddc.empty() ? real_taps{1.0} : filters.ddc;
    const complex_taps filter = filters.filter.empty() ? complex_taps{1.0} : filters.filter;
    const size_t decimation = check_range("decimation", filters.decimation, 1, limits::cells);
    const int spread = static_cast<int>((ddc.size() - 1) / decimation);

    complex_taps compressed(lags + spread);
    for (size_t lag = 0; lag < compressed.size(); ++lag)
        compressed[lag] = autocorrelation(filter, lag);
    for (const complex_taps& later : filters.later_filters)
        for (size_t lag = 0; lag < compressed.size(); ++lag)
            compressed[lag] += autocorrelation(later, lag);

    complex_taps covariance(lags);
    for (int shift = -spread; shift <= spread; ++shift) {
        const double input = autocorrelation(ddc, std::abs(shift) * decimation).real();
        for (int lag = 0; lag < lags; ++lag)
            covariance[lag] += input * (lag >= shift ? compressed[lag - shift]
                                                     : std::conj(compressed[shift - lag]));
    }
    return covariance;
}

} // namespace

complex_taps range_correlation(const range_filters& filters, int lags)
{
    check_range("lags", lags, 1, limits::cells);
    complex_taps correlation = filters.fft_window.empty()
                                   ? pulsed_covariance(filters, lags)
                                   : fmcw_covariance(filters.fft_window, lags);
    const double power = check_positive("the range filters' noise gain", correlation[0].real());
    for (complex& value : correlation)
        value /= power;
    return correlation;
}

complex doppler_covariance(const doppler_filters& filters, int first, int second)
{
    return doppler_noise(filters).covariance(first, second);
}

doppler_noise::doppler_noise(const doppler_filters& filters) : d_filters(filters)
{
    if (filters.window.empty() && filters.bank.empty())
        return;
    const size_t bins = check_range("bins", filters.bins, 1, limits::rows);
    const real_taps& canceller = check_taps("canceller", filters.canceller);
    if (filters.bank.empty()) {
        d_twiddles = twiddles(bins);
        for (size_t lag = 0; lag < canceller.size(); ++lag)
            d_pulse_covariance.push_back(autocorrelation(canceller, lag).real());
        return;
    }
    require(filters.bank.size() % bins == 0,
            "bank has {} taps, but must have a multiple of {} bins", filters.bank.size(), bins);
    const size_t pulses = filters.bank.size() / bins;
    d_weights.assign(bins, complex_taps(pulses + canceller.size() - 1));
    for (size_t row = 0; row < bins; ++row)
        for (size_t n = 0; n < pulses; ++n)
            for (size_t i = 0; i < canceller.size(); ++i)
                d_weights[row][n + i] += filters.bank[row * pulses + n] * canceller[i];
}

complex doppler_noise::covariance(int first, int second)
{
    if (!d_weights.empty())
        return bank_covariance(first, second);
    if (!d_twiddles.empty())
        return fft_covariance(first, second) -
               (d_filters.mean_removed ? taken_with_mean(first, second) : 0.0);
    return (d_filters.bins > 0 ? wrap(first) == wrap(second) : first == second) ? 1.0 : 0.0;
}

int doppler_noise::oversampling() const
{
    const size_t pulses = d_weights.empty() ? d_filters.window.size() : d_weights[0].size();
    return pulses == 0 ? 1 : static_cast<int>((d_filters.bins + pulses - 1) / pulses);
}

int doppler_noise::wrap(int64_t bin) const
{
    const int rest = static_cast<int>(bin % d_filters.bins);
    return rest < 0 ? rest + d_filters.bins : rest;
}

//! Element l is Σ window[m + l]·window[m]·exp(−j2π·spacing·m/bins).
const complex_taps& doppler_noise::window_spectra(int spacing)
{
    complex_taps& spectra = d_spectra[spacing];
    const real_taps& window = d_filters.window;
    for (size_t lag = spectra.size(); lag < d_pulse_covariance.size(); ++lag) {
        // In the canceller's notch these sums cancel to twelve digits.
        std::complex<long double> sum = 0.0;
        for (size_t m = 0; m + lag < window.size(); ++m)
            sum += window[m + lag] * window[m] * d_twiddles[spacing * m % d_twiddles.size()];
        spectra.emplace_back(sum);
    }
    return spectra;
}

complex doppler_noise::fft_covariance(int first, int second)
{
    const complex_taps& spectra = window_spectra(wrap(int64_t{first} - second));
    complex sum = d_pulse_covariance[0] * spectra[0];
    for (int64_t lag = 1; lag < static_cast<int64_t>(spectra.size()); ++lag)
        sum += d_pulse_covariance[lag] * spectra[lag] *
               (d_twiddles[wrap(first * lag)] + d_twiddles[wrap(-(second * lag))]);
    return sum;
}

//! Σ window[m]·exp(−j2π·bin·m/bins).
complex doppler_noise::window_sum(int bin)
{
    const auto [sum, is_new] = d_window_sums.try_emplace(wrap(bin));
    for (size_t m = 0; is_new && m < d_filters.window.size(); ++m)
        sum->second += d_filters.window[m] * d_twiddles[sum->first * m % d_twiddles.size()];
    return sum->second;
}

// Taking out the weighted mean takes a share of bin 0 out of each bin.
complex doppler_noise::taken_with_mean(int first, int second)
{
    const complex one = window_sum(first) / window_sum(0);
    const complex other = std::conj(window_sum(second) / window_sum(0));
    return one * fft_covariance(0, second) + other * fft_covariance(first, 0) -
           one * other * fft_covariance(0, 0);
}

complex doppler_noise::bank_covariance(int first, int second)
{
    const int one = wrap(int64_t{first} + d_filters.bins / 2);
    const int other = wrap(int64_t{second} + d_filters.bins / 2);
    const auto [pair, is_new] = d_pairs.try_emplace(int64_t{one} * d_filters.bins + other);
    if (is_new)
        for (size_t n = 0; n < d_weights[one].size(); ++n)
            pair->second += d_weights[one][n] * std::conj(d_weights[other][n]);
    return pair->second;
}

} // namespace gr::gpuradar::design
