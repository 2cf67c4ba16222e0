// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_any_window.h"

#include "detect/cfar_moments.h"
#include "detect/cfar_sampling.h"
#include "detect/cfar_weighted_sum.h"

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

//! Of a run of training cells.
struct cell_sums {
    double power = 0.0;
    double leak = 0.0; //!< what a false alarm adds to that
    double independent = 0.0;
};

cell_sums sum_cells(const any_window& window, int first, int end, const moment_weights& weights)
{
    const size_t size = window.cells + 1;
    cell_sums sums;
    double pairs = 0.0;
    for (size_t i = first + 1; i <= static_cast<size_t>(end); ++i) {
        sums.power += window.covariance[i * size + i].real();
        sums.leak += weights.leak(std::norm(window.covariance[i]));
        for (size_t j = first + 1; j <= static_cast<size_t>(end); ++j) {
            const double likeness = std::norm(window.covariance[i * size + j]);
            pairs += weights.pairs(likeness, weights.ranked ? std::pow(likeness, close_power) : 0);
        }
    }
    if (end > first)
        sums.independent = std::clamp<double>(sums.power * sums.power / pairs, 1.0, end - first);
    return sums;
}

} // namespace

any_window_solver::estimate any_window_solver::estimated(const any_window& window,
                                                         summed_noise* summed) const
{
    const bool ranked = window.kind == cfar_kind::os;
    const double quantile = window.rank / (window.cells + 1.0);
    const moment_weights weights(ranked, quantile, summed, d_pfa);
    const int split = ranked || window.kind == cfar_kind::ca ? window.cells : window.nearer;
    const cell_sums one = sum_cells(window, 0, split, weights);
    const cell_sums other = sum_cells(window, split, window.cells, weights);
    const double power = one.power + other.power;
    const double leak = (one.leak + other.leak) / power;
    const double spread = independent_multiplier(
        window.kind, summed, one.independent,
        ranked ? quantile * (one.independent + 1) : other.independent, d_pfa);
    const auto [fewer, more] = std::minmax(one.independent, other.independent);
    return {spread * window.cells / power / (1 + leak),
            {std::log1p(fewer), std::log(more), std::log(window.cells / (fewer + more)),
             2 * std::log1p(leak)}};
}

//! ln(multiplier / moment estimate), for cells of one map each.
double any_window_solver::correction(const any_window& window)
{
    const estimate moments = estimated(window, nullptr);
    const auto is_near = [](double one, double other) { return std::abs(one - other) < 0.08; };
    for (const solved& known : d_solved)
        if (known.kind == window.kind &&
            std::equal(known.traits.begin(), known.traits.end(), moments.traits.begin(), is_near))
            return known.correction;
    double exact = 0.0;
    if (window.kind == cfar_kind::ca) {
        const weighted_sum_test test(window.covariance,
                                     real_taps(window.cells, 1.0 / window.cells));
        exact = test.multiplier(test.tilt_for_pfa(d_pfa));
    } else {
        exact = sampled_multiplier(window, d_pfa, 6000 * 32 / std::max(window.cells, 32));
    }
    d_solved.push_back({window.kind, moments.traits, std::log(exact / moments.multiplier)});
    return d_solved.back().correction;
}

double any_window_solver::multiplier(const any_window& window)
{
    summed_noise* summed = d_summed.channels() > 1 ? &d_summed : nullptr;
    // The error of moments goes as the square of how far into the tail a false alarm lies.
    const double share = summed != nullptr ? summed->excess(d_pfa) / std::log(d_pfa) : 1.0;
    return estimated(window, summed).multiplier * std::exp(share * share * correction(window));
}

} // namespace gr::gpuradar::design
