// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/compression/filters.h"

#include "core/checks.h"
#include "dsp/fourier.h"
#include "dsp/windows.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gr::gpuradar::design {

namespace {

double real_dot(const complex_taps& first, const complex_taps& second)
{
    double sum = 0.0;
    for (size_t n = 0; n < first.size(); ++n)
        sum += std::real(std::conj(first[n]) * second[n]);
    return sum;
}

// Minimises sidelobe energy + loading · noise gain, for a given peak.
class sidelobe_problem
{
public:
    sidelobe_problem(const complex_taps& replica, int taps, int main_lobe)
        : d_echo(taps), d_main_lobe(main_lobe)
    {
        const complex_taps unit = with_unit_energy(replica);
        std::copy(unit.begin(), unit.end(), d_echo.begin() + (taps - unit.size()) / 2);
        d_spectrum = spectrum(d_echo, power_of_two_from(2 * d_echo.size()));
    }

    const complex_taps& matched() const { return d_echo; }

    double sidelobes_per_noise(const complex_taps& filter) const
    {
        return real_dot(filter, gradient(filter, 0.0)) / energy(filter);
    }

    //! By conjugate gradients, which need no matrix of taps × taps.
    complex_taps solve(double loading) const
    {
        complex_taps filter(d_echo.size());
        complex_taps residual = d_echo;
        complex_taps direction = d_echo;
        double error = energy(residual);
        for (int step = 0; step < 2000 && error > 1e-20; ++step) {
            const complex_taps change = gradient(direction, loading);
            const double distance = error / real_dot(direction, change);
            for (size_t n = 0; n < filter.size(); ++n) {
                filter[n] += distance * direction[n];
                residual[n] -= distance * change[n];
            }
            const double previous = std::exchange(error, energy(residual));
            for (size_t n = 0; n < filter.size(); ++n)
                direction[n] = residual[n] + error / previous * direction[n];
        }
        return with_unit_energy(filter);
    }

private:
    complex_taps gradient(const complex_taps& filter, double loading) const
    {
        const size_t size = d_spectrum.size();
        complex_taps work = spectrum(filter, size);
        for (size_t k = 0; k < size; ++k)
            work[k] *= std::conj(d_spectrum[k]);
        work = inverse_spectrum(work);
        for (int lag = 0; lag < d_main_lobe; ++lag)
            work[lag] = work[(size - lag) % size] = 0.0;
        work = spectrum(work, size);
        for (size_t k = 0; k < size; ++k)
            work[k] *= d_spectrum[k];
        work = inverse_spectrum(work);
        work.resize(filter.size());
        for (size_t n = 0; n < filter.size(); ++n)
            work[n] += loading * filter[n];
        return work;
    }

    complex_taps d_echo;
    complex_taps d_spectrum;
    int d_main_lobe;
};

constexpr double stop_band_db = 74.0;
constexpr int most_ddc_taps = 1 << 17;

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
    require(estimate <= most_ddc_taps,
            "decimation, if_frequency and bandwidth call for a filter of {:.0f} taps, but the most "
            "is {}; lower the decimation, or move if_frequency away from multiples of half the "
            "sample_rate",
            estimate, most_ddc_taps);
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

complex_taps matched_filter(const complex_taps& replica, const std::string& window,
                            double sidelobe_db)
{
    complex_taps filter = check_taps("the replica", replica);
    const real_taps weights = design::window(window, static_cast<int>(filter.size()), sidelobe_db);
    for (size_t m = 0; m < filter.size(); ++m)
        filter[m] *= weights[m];
    return with_unit_energy(check_taps("the replica under its window", filter));
}

complex_taps mismatched_filter(const complex_taps& replica, int taps, int main_lobe)
{
    check_range("taps", taps, check_taps("the replica", replica).size(), 16384);
    const sidelobe_problem problem(replica, taps, check_range("main_lobe", main_lobe, 1, taps));
    constexpr double least_loading = 1e-9;
    if (main_lobe == 1)
        return problem.solve(least_loading);
    // A main lobe of several samples is free to take a shape that costs decibels of SNR for almost
    // nothing. The loading settles where 1 dB more loss would have to buy this many dB of
    // sidelobes.
    constexpr double exchange_rate = 3.0;
    complex_taps filter = problem.matched();
    for (int round = 0; round < 8; ++round)
        filter = problem.solve(exchange_rate * problem.sidelobes_per_noise(filter) + least_loading);
    return filter;
}

complex_taps delayed(const complex_taps& filter, double samples)
{
    if (std::abs(samples) < 1e-9)
        return filter;
    const size_t size = power_of_two_from(4 * filter.size());
    complex_taps bins = spectrum(filter, size);
    for (size_t k = 0; k < size; ++k)
        bins[k] *= phasor(-samples * std::remainder(static_cast<double>(k) / size, 1.0));
    complex_taps later = inverse_spectrum(bins);
    later.resize(filter.size());
    return with_unit_energy(later);
}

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
    const double narrowest = taps_by_width / most_ddc_taps / rounding * sample_rate;
    const double slope = std::clamp(std::max(narrowest, 6 / window_s), rate / 32, rate / 5);
    span = std::min(span, rate - slope);
    return {shortest_low_pass(span / 2 / sample_rate, (span / 2 + slope) / sample_rate),
            sign * span};
}

} // namespace gr::gpuradar::design
