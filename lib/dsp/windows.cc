// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/windows.h"

#include "core/checks.h"
#include "dsp/fourier.h"

namespace gr::gpuradar::design {

namespace {

enum class window_kind { rect, hamming, hann, blackman_harris, kaiser, taylor, chebyshev };

double check_level(double sidelobe_db) { return check_range("sidelobe_db", sidelobe_db, 13, 200); }

double level_ratio(double sidelobe_db) { return std::pow(10.0, check_level(sidelobe_db) / 20); }

// Σ terms[m]·cos(2π·m·x / period), with x counted from the window's middle.
real_taps cosine_sum(int length, double period, const real_taps& terms)
{
    real_taps weights(length, terms[0]);
    for (int n = 0; n < length; ++n)
        for (size_t m = 1; m < terms.size(); ++m)
            weights[n] += terms[m] * std::cos(two_pi * m * ((n - (length - 1) / 2.0) / period));
    return weights;
}

real_taps taylor(int length, double sidelobe_db)
{
    real_taps terms = taylor_coefficients(sidelobe_db);
    terms.insert(terms.begin(), 0.5);
    return cosine_sum(length, length, terms);
}

// Kaiser and Schafer's fit for a window's own sidelobes, which isn't the one for filter design.
double kaiser_beta(double sidelobe_db)
{
    if (check_level(sidelobe_db) > 60)
        return 0.12438 * (sidelobe_db + 6.3);
    const double beyond_rect = std::max(sidelobe_db - 13.26, 0.0);
    return 0.76609 * std::pow(beyond_rect, 0.4) + 0.09834 * beyond_rect;
}

// The response is sampled at a power of two of points, so that prime lengths are quick too.
real_taps chebyshev(int length, double sidelobe_db)
{
    const double order = length - 1;
    const double stretch = std::pow(std::sinh(std::acosh(level_ratio(sidelobe_db)) / order / 2), 2);
    const size_t size = power_of_two_from(length);
    complex_taps response(size);
    for (size_t k = 0; k <= size / 2; ++k) {
        const double angle = M_PI * k / size;
        // (x − 1)/2 for the polynomial's argument x, which in a long window is very close to 1.
        const double excess = stretch * std::cos(angle) - std::pow(std::sin(angle / 2), 2);
        const double gain = excess > 0 ? std::cosh(2 * order * std::asinh(std::sqrt(excess)))
                                       : std::cos(2 * order * std::asin(std::sqrt(-excess)));
        response[k] = gain * phasor(-order / 2 * k / size);
        response[(size - k) % size] = std::conj(response[k]);
    }
    const complex_taps values = inverse_spectrum(response);
    real_taps weights(length);
    for (int n = 0; n < length; ++n)
        weights[n] = values[n].real();
    return weights;
}

real_taps unscaled(window_kind kind, int length, double sidelobe_db)
{
    switch (kind) {
    case window_kind::hamming:
        return cosine_sum(length, length - 1, {0.54, 0.46});
    case window_kind::hann:
        return cosine_sum(length, length - 1, {0.5, 0.5});
    case window_kind::blackman_harris:
        return cosine_sum(length, length - 1, {0.35875, 0.48829, 0.14128, 0.01168});
    case window_kind::kaiser:
        return kaiser_window(length, kaiser_beta(sidelobe_db));
    case window_kind::taylor:
        return taylor(length, sidelobe_db);
    case window_kind::chebyshev:
        return chebyshev(length, sidelobe_db);
    default:
        return real_taps(length, 1.0);
    }
}

} // namespace

real_taps taylor_coefficients(double sidelobe_db)
{
    constexpr int nbar = 4;
    const double shape = std::pow(std::acosh(level_ratio(sidelobe_db)) / M_PI, 2);
    const double dilation = nbar * nbar / (shape + std::pow(nbar - 0.5, 2));
    real_taps coefficients;
    for (int m = 1; m < nbar; ++m) {
        double value = m % 2 == 1 ? 0.5 : -0.5;
        for (int n = 1; n < nbar; ++n) {
            value *= 1 - m * m / (dilation * (shape + std::pow(n - 0.5, 2)));
            if (n != m)
                value /= 1 - static_cast<double>(m * m) / (n * n);
        }
        coefficients.push_back(value);
    }
    return coefficients;
}

real_taps kaiser_window(int length, double beta)
{
    real_taps weights(length, 1.0);
    const double peak = std::cyl_bessel_i(0.0, beta);
    for (int n = 0; n < length / 2; ++n) {
        const double x = 2.0 * n / (length - 1) - 1;
        weights[n] = std::cyl_bessel_i(0.0, beta * std::sqrt(1 - x * x)) / peak;
        weights[length - 1 - n] = weights[n];
    }
    return weights;
}

real_taps window(const std::string& name, int length, double sidelobe_db)
{
    const auto kind = static_cast<window_kind>(check_choice(
        "window", name,
        {"rect", "hamming", "hann", "blackman_harris", "kaiser", "taylor", "chebyshev"}));
    check_range("the window's length", length, 1, limits::cells);
    if (kind >= window_kind::kaiser)
        check_level(sidelobe_db);
    if (length == 1)
        return {1.0};
    const real_taps weights = unscaled(kind, length, sidelobe_db);
    require(energy(weights) > 1e-20,
            "window is \"{}\", which is all zeros at a length of {}; choose another, such as rect",
            name, length);
    return with_unit_energy(weights);
}

} // namespace gr::gpuradar::design
