// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/noise_model.h"

#include <boost/test/unit_test.hpp>

#include <stdexcept>

using namespace gr::gpuradar;
using design::doppler_covariance;
using design::range_correlation;

namespace {

using complex = std::complex<double>;

//! The covariance of two outputs, given their weights on white noise.
complex covariance(const complex_taps& one, const complex_taps& other)
{
    complex sum = 0.0;
    for (size_t n = 0; n < one.size(); ++n)
        sum += one[n] * std::conj(other[n]);
    return sum;
}

template <typename Weights>
void check_range_correlation(const range_filters& filters, int lags, Weights weights_of_cell)
{
    const complex_taps correlation = range_correlation(filters, lags);
    const complex_taps first = weights_of_cell(0);
    for (int lag = 0; lag < lags; ++lag) {
        const complex expected = covariance(weights_of_cell(lag), first) / covariance(first, first);
        BOOST_TEST(std::abs(correlation.at(lag) - expected) < 1e-13, "lag " << lag);
    }
}

//! What a signed bin's filter, with the canceller before it, does to each pulse.
complex_taps weights_of_bin(const doppler_filters& filters, int bin)
{
    const size_t pulses = filters.window.size() + filters.bank.size() / filters.bins;
    const int row = (bin + filters.bins / 2 + 2 * filters.bins) % filters.bins;
    complex_taps weights(pulses + filters.canceller.size() - 1);
    for (size_t n = 0; n < pulses; ++n) {
        const complex tap = filters.bank.empty()
                                ? std::polar(filters.window[n], -2 * M_PI * bin * n / filters.bins)
                                : filters.bank[row * pulses + n];
        for (size_t i = 0; i < filters.canceller.size(); ++i)
            weights[n + i] += tap * filters.canceller[i];
    }
    return weights;
}

void check_every_pair_of_bins(const doppler_filters& filters)
{
    for (int first = -filters.bins; first <= filters.bins; ++first)
        for (int second = -filters.bins; second <= filters.bins; ++second) {
            const complex expected =
                covariance(weights_of_bin(filters, first), weights_of_bin(filters, second));
            BOOST_TEST(std::abs(doppler_covariance(filters, first, second) - expected) < 1e-12,
                       "bins " << first << " and " << second);
        }
}

} // namespace

BOOST_AUTO_TEST_SUITE(noise_model)

BOOST_AUTO_TEST_CASE(unfiltered_cells_are_independent)
{
    BOOST_TEST((range_correlation({}, 3) == complex_taps{1.0, 0.0, 0.0}));
    doppler_filters filters;
    filters.bins = 8;
    BOOST_TEST(doppler_covariance(filters, 1, 2) == 0.0);
    BOOST_TEST(doppler_covariance(filters, -4, 4) == 1.0);
}

BOOST_AUTO_TEST_CASE(a_plain_pulse_correlates_as_a_triangle)
{
    range_filters filters;
    filters.filter.assign(4, 0.5);
    BOOST_TEST((range_correlation(filters, 6) == complex_taps{1.0, 0.75, 0.5, 0.25, 0.0, 0.0}));
}

BOOST_AUTO_TEST_CASE(the_ddc_and_the_compression_filter_combine)
{
    range_filters filters;
    filters.ddc = {0.1, 0.4, 0.9, 1.0, 0.7, 0.3, -0.1, 0.05};
    filters.decimation = 3;
    filters.filter = {{1.0, 0.5}, {-0.3, 0.8}, {0.2, -1.0}, {0.6, 0.1}};
    check_range_correlation(filters, 8, [&](int cell) {
        complex_taps weights(64);
        for (size_t m = 0; m < filters.filter.size(); ++m)
            for (size_t n = 0; n < filters.ddc.size(); ++n)
                weights[(cell + m) * 3 + n] += std::conj(filters.filter[m]) * filters.ddc[n];
        return weights;
    });
}

BOOST_AUTO_TEST_CASE(fmcw_cells_correlate_as_the_conjugate_spectrum_does)
{
    range_filters filters;
    filters.fft_window = {0.1, 0.5, 1.0, 0.9, 0.6, 0.3, 0.2};
    check_range_correlation(filters, 9, [&](int cell) {
        complex_taps weights;
        for (int n = 0; n < 7; ++n)
            weights.push_back(std::polar(filters.fft_window[n], 2 * M_PI * cell * n / 7));
        return weights;
    });
}

BOOST_AUTO_TEST_CASE(fft_bins_carry_the_canceller_and_the_window)
{
    doppler_filters filters;
    filters.canceller = {1.0, -1.7, 0.6};
    filters.window = {0.2, 0.7, 1.0, 0.8, 0.1};
    filters.bins = 9;
    check_every_pair_of_bins(filters);
}

BOOST_AUTO_TEST_CASE(bank_rows_start_at_the_most_negative_bin)
{
    doppler_filters filters;
    filters.canceller = {1.0, -0.9};
    filters.bins = 5;
    for (int tap = 0; tap < 5 * 4; ++tap)
        filters.bank.push_back(std::polar(1.0 + tap % 3, 0.37 * tap * tap));
    check_every_pair_of_bins(filters);
}

BOOST_AUTO_TEST_CASE(a_ragged_bank_is_refused)
{
    doppler_filters filters;
    filters.bins = 4;
    filters.bank.assign(7, 1.0);
    BOOST_CHECK_THROW(doppler_covariance(filters, 0, 0), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
