// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/clutter_map/multipliers.h"
#include "core/checks.h"
#include "detect/cfar_textbook.h"

#include <gnuradio/gpuradar/limits.h>

namespace gr::gpuradar::design {

namespace {

//! Σ ln(1 + first·decay^i) over all i from 0.
double log_product(double first, double decay)
{
    double sum = 0.0;
    for (; first > 0.25; first *= decay)
        sum += std::log1p(first);
    // The rest, which can be thousands of terms, by the logarithm's series.
    double power = first;
    double ratio = decay;
    for (int order = 1; std::abs(power) > 1e-16; ++order, power *= -first, ratio *= decay)
        sum += power / (order * (1 - ratio));
    return sum;
}

} // namespace

std::vector<float> clutter_map_multipliers(double weight, double pfa, int scan_cpis)
{
    check_range("weight", weight, 0.001, 1.0);
    check_range("pfa", pfa, limits::least_pfa, limits::most_pfa);
    const double decay = 1 - weight;
    const int averaged = static_cast<int>(1 / weight);

    std::vector<float> multipliers;
    for (int scans = 1; scans <= averaged; ++scans)
        multipliers.push_back(static_cast<float>(textbook_ca(1.0 * scans * scan_cpis, pfa)));

    // `left` is the share of the map that the plain average of the first scans still has.
    const auto solve = [&](double left) {
        const auto log_pfa = [&](double multiplier) {
            const double each = multiplier / scan_cpis;
            return scan_cpis *
                   (log_product(each * weight * left, decay) - log_product(each * weight, decay) -
                    averaged * std::log1p(each * left / averaged));
        };
        return solve_falling(log_pfa, std::log(pfa), multipliers.back());
    };
    const double settled = solve(0.0);
    for (double left = decay; std::abs(multipliers.back() / settled - 1) > 2e-7; left *= decay)
        multipliers.push_back(static_cast<float>(solve(left)));
    return multipliers;
}

} // namespace gr::gpuradar::design
