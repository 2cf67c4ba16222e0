// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/compression/filters.h"

#include "core/checks.h"
#include "core/recent_results.h"
#include "dsp/fourier.h"
#include "dsp/windows.h"

#include <algorithm>
#include <numeric>
#include <tuple>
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

complex_taps solve_mismatched(const complex_taps& replica, int taps, int main_lobe)
{
    check_range("taps", taps, check_taps("the replica", replica).size(), limits::mismatched_taps);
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
    // Every lane asks for the same one, and a long one takes seconds.
    static recent_results<std::tuple<complex_taps, int, int>, complex_taps> solved;
    return solved.get({replica, taps, main_lobe},
                      [&] { return solve_mismatched(replica, taps, main_lobe); });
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

} // namespace gr::gpuradar::design
