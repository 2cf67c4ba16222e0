// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/ddc/filters.h"
#include "core/checks.h"
#include "dsp/fourier.h"
#include "dsp/windows.h"

#include <algorithm>
#include <numeric>

namespace gr::gpuradar::design {

namespace {

constexpr double stop_band_db = 74.0;

// Frequencies from here on are in cycles per sample.
real_taps windowed_sinc(int half, double cutoff)
{
    real_taps taps = kaiser_window(2 * half + 1, 0.1102 * (stop_band_db + 0.5 - 8.7));
    for (int n = -half; n <= half; ++n)
        taps[half + n] *= n == 0 ? two_pi * cutoff : std::sin(two_pi * cutoff * n) / n;
    const double gain = std::accumulate(taps.begin(), taps.end(), 0.0);
    for (double& tap : taps)
        tap /= gain;
    return taps;
}

bool stops_from(const real_taps& taps, double stop)
{
    // Shifted so that the band's edge, where the gain is steepest, is one of the points.
    complex_taps shifted(taps.size());
    for (size_t n = 0; n < taps.size(); ++n)
        shifted[n] = taps[n] * phasor(-stop * n);
    const size_t size = power_of_two_from(16 * taps.size());
    const complex_taps gains = spectrum(shifted, size);
    const auto points = static_cast<ptrdiff_t>((1 - 2 * stop) * size) + 1;
    const double most = std::pow(10.0, -stop_band_db / 10);
    return std::all_of(gains.begin(), gains.begin() + points,
                       [most](std::complex<double> gain) { return std::norm(gain) <= most; });
}

//! Kaiser's estimate of the taps times the transition's width.
constexpr double taps_by_width = (stop_band_db - 7.95) / (2.285 * two_pi);

// Kaiser's estimate of the length is only near, so the search starts just under it.
real_taps shortest_low_pass(double pass, double stop)
{
    const double estimate = taps_by_width / (stop - pass);
    require(estimate <= limits::designed_ddc_taps,
            "decimation, if_frequency and bandwidth call for a filter of {:.0f} taps, but the most "
            "is {}; lower the decimation, or move if_frequency away from multiples of half the "
            "sample_rate",
            estimate, limits::designed_ddc_taps);
    for (int half = static_cast<int>(estimate / 2);; half += 1 + half / 200) {
        real_taps taps = windowed_sinc(half, (pass + stop) / 2);
        if (stops_from(taps, stop))
            return taps;
    }
}

constexpr double rounding = 1 - 1e-9;

//! Checks a DDC's rates, and returns the bandwidth without its sign.
double checked_bandwidth(double sample_rate, double if_frequency, int decimation, double bandwidth)
{
    check_positive("sample_rate", sample_rate);
    check_finite("if_frequency", if_frequency);
    check_range("decimation", decimation, 1, limits::cells);
    const double wanted = std::abs(check_finite("bandwidth", bandwidth));
    require(wanted * rounding <= sample_rate / decimation,
            "bandwidth is {:g} Hz, but must be at most sample_rate / decimation, which is {:g} Hz, "
            "or the band overlaps its alias; lower the decimation",
            wanted, sample_rate / decimation);
    return wanted;
}

} // namespace

real_taps ddc_low_pass(double sample_rate, double if_frequency, int decimation, double bandwidth,
                       bool real_input)
{
    const double wanted = checked_bandwidth(sample_rate, if_frequency, decimation, bandwidth);
    double room = sample_rate / decimation; // from the band's middle to its nearest copy's
    if (real_input) {
        const double image = std::abs(std::remainder(2 * if_frequency, sample_rate));
        require(image > 0.0 && wanted * rounding <= image,
                "if_frequency is {:g} Hz, which puts the image of real samples {:g} Hz from a band "
                "whose bandwidth is {:g} Hz, so the two overlap; if_frequency must be over half "
                "the bandwidth from every multiple of {:g} Hz",
                if_frequency, image, wanted, sample_rate / 2);
        room = std::min(room, image);
    } else if (decimation == 1) {
        return {1.0};
    }
    const double edge = (wanted > 0.0 ? wanted : 0.8 * room) / 2;
    const double stop = room - edge;
    const double pass = std::min(edge, stop - 0.1 * room);
    return shortest_low_pass(pass / sample_rate, stop / sample_rate);
}

beat_filter ddc_beat_filter(double sample_rate, double if_frequency, int decimation,
                            double bandwidth, bool real_input, bool rising, double window_s)
{
    const double wanted = checked_bandwidth(sample_rate, if_frequency, decimation, bandwidth);
    const double sign = rising ? 1.0 : -1.0;
    const double rate = sample_rate / decimation;
    double span = wanted > 0.0 ? wanted : rate;
    if (decimation == 1 && !real_input)
        return {{1.0}, sign * span};
    if (real_input) {
        const double halves = sign * if_frequency / (sample_rate / 2);
        span = std::min(span, (std::floor(halves + 1e-9) + 1 - halves) * sample_rate / 2);
    }
    // Both slopes fold onto the cells between the span and the rate. A window's ends make the
    // filter ring there, and a slope of six cells keeps that 65 dB under a target.
    const double narrowest = taps_by_width / limits::designed_ddc_taps / rounding * sample_rate;
    const double slope = std::clamp(std::max(narrowest, 6 / window_s), rate / 32, rate / 5);
    span = std::min(span, rate - slope);
    return {shortest_low_pass(span / 2 / sample_rate, (span / 2 + slope) / sample_rate),
            sign * span};
}

} // namespace gr::gpuradar::design
