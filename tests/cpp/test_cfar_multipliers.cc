// SPDX-License-Identifier: GPL-3.0-or-later
#include "cfar_noise_trials.h"
#include "stages/clutter_map/multipliers.h"

#include <boost/math/special_functions/binomial.hpp>
#include <boost/test/unit_test.hpp>

using namespace gr::gpuradar;
using design::cfar_kind;
using design::cfar_window;
using design::solve_cfar;
using trials::counted_over_design;
using trials::weighted_map;

namespace {

constexpr cfar_kind kinds[] = {cfar_kind::ca, cfar_kind::go, cfar_kind::so, cfar_kind::os};
const real_taps three_pulse{1.0, -2.0, 1.0};

layout white_map(int rows, int cells) { return layout::pulses(1e9, 1e3, rows, cells).as_map(); }

double interior(const layout& map, const cfar_window& window, double pfa, bool exact = true)
{
    return solve_cfar(map, window, pfa, exact).multiplier.at(window.range_reach());
}

//! The chance that the half of \p own cells is the smaller, and gives a false alarm.
double smaller_half_pfa(int own, int other, double multiplier)
{
    const double total = own + other + multiplier;
    double sum = 0.0;
    for (int k = 0; k < other; ++k)
        sum +=
            boost::math::binomial_coefficient<double>(own - 1 + k, k) * std::pow(other / total, k);
    return sum * std::pow(own / total, own);
}

//! The classical sums for independent cells in one dimension.
double independent_pfa(cfar_kind kind, int nearer, int farther, double multiplier)
{
    const auto mean_pfa = [&](int cells) { return std::pow(1 + multiplier / cells, -cells); };
    const int cells = nearer + farther;
    if (kind == cfar_kind::os) {
        double pfa = 1.0;
        for (int i = 0; i < std::ceil(0.75 * cells); ++i)
            pfa *= (cells - i) / (cells - i + multiplier);
        return pfa;
    }
    if (kind == cfar_kind::ca || nearer == 0 || farther == 0)
        return mean_pfa(cells);
    const double smallest = smaller_half_pfa(nearer, farther, multiplier) +
                            smaller_half_pfa(farther, nearer, multiplier);
    return kind == cfar_kind::so ? smallest : mean_pfa(nearer) + mean_pfa(farther) - smallest;
}

void check_independent_cells(const layout& map, cfar_kind kind, double pfa, bool exact,
                             double factor)
{
    const cfar_window window{kind, 8, 2, 0, 0, 0.75};
    const auto solved = solve_cfar(map, window, pfa, exact);
    for (int cell = 0; cell < map.cells; ++cell) {
        const double rate = independent_pfa(kind, std::clamp(cell - 2, 0, 8),
                                            std::clamp(map.cells - 3 - cell, 0, 8),
                                            solved.multiplier.at(window.clipping(cell, map.cells)));
        BOOST_TEST(std::abs(std::log(rate / pfa)) < std::log(factor),
                   "kind " << int(kind) << ", cell " << cell << ": " << rate << " for " << pfa);
    }
}

//! As tests/counting.py: 3.5 deviations of the count, and 5% for a multiplier that isn't exact.
void check_counted_rate(const layout& map, const cfar_window& window, double pfa,
                        bool solved_whole = true)
{
    const auto [ratio, deviation] = counted_over_design(map, window, pfa, 3000);
    const bool exact = solved_whole && window.kind == cfar_kind::ca;
    const double bound = 3.5 * deviation + (exact ? 0.0 : 0.05);
    BOOST_TEST(bound <= 0.15);
    BOOST_TEST(std::abs(ratio - 1) <= bound, "kind " << int(window.kind) << " counted " << ratio
                                                     << " of design, bound " << bound);
}

} // namespace

BOOST_AUTO_TEST_SUITE(cfar_multipliers)

BOOST_AUTO_TEST_CASE(independent_cells_get_the_classical_multipliers_at_every_clipping)
{
    for (const cfar_kind kind : kinds)
        for (const double pfa : {0.5, 1e-3, 1e-9})
            for (const int cells : {7, 14, 40})
                for (const bool exact : {false, true})
                    check_independent_cells(white_map(1, cells), kind, pfa, exact, 1 + 1e-5);
}

BOOST_AUTO_TEST_CASE(sampling_agrees_with_the_classical_sums_on_barely_correlated_cells)
{
    layout map = white_map(1, 40);
    map.range.filter = {1.0, 0.003};
    for (const cfar_kind kind : kinds)
        check_independent_cells(map, kind, 1e-9, true, 1.25);
}

BOOST_AUTO_TEST_CASE(a_hamming_weighted_chirp_needs_more_than_the_textbook_multiplier)
{
    const layout map = weighted_map(128, 1769, 432, -16.0 / 14);
    const cfar_window window{cfar_kind::ca, 16, 3, 0, 0, 0.75};
    BOOST_TEST(std::abs(interior(map, window, 1e-3) - 8.567) < 5e-4);
    BOOST_TEST(std::abs(interior(map, window, 1e-3, false) - 7.710) < 5e-4);
}

BOOST_AUTO_TEST_CASE(one_correlated_training_cell_has_its_closed_form)
{
    layout map = white_map(1, 2);
    map.range.filter = {1.0, {0.0, 1.0}, -1.0, {0.0, -1.0}}; // |correlation| is 0.75
    const double multiplier =
        solve_cfar(map, {cfar_kind::ca, 1, 0, 0, 0, 0.75}, 1e-3, true).multiplier[0];
    const double root = std::sqrt(std::pow(1 + multiplier, 2) - 4 * 0.75 * 0.75 * multiplier);
    BOOST_TEST((1 - (multiplier - 1) / root) / 2 == 1e-3, boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(oversampled_noise_is_counted_at_the_design_rate_with_any_guard)
{
    const layout map = weighted_map(1, 48, 16, 2.0); // most cells are edge cells
    for (const cfar_kind kind : kinds)
        for (const int guard : {0, 3})
            check_counted_rate(map, {kind, 10, guard, 0, 0, 0.75}, 1e-3);
    BOOST_TEST(
        counted_over_design(map, {cfar_kind::ca, 10, 3, 0, 0, 0.75}, 1e-3, 200, false).ratio > 2);
}

BOOST_AUTO_TEST_CASE(two_dimensional_windows_hold_the_rate_behind_a_canceller)
{
    const layout map = weighted_map(16, 24, 16, 2.0, three_pulse);
    for (const cfar_kind kind : kinds)
        check_counted_rate(map, {kind, 2, 1, 1, 1, 0.75}, 3e-3);
    for (const cfar_kind kind : {cfar_kind::ca, cfar_kind::os})
        check_counted_rate(map, {kind, 0, 0, 4, 1, 0.75}, 3e-3);
}

BOOST_AUTO_TEST_CASE(windows_too_large_to_solve_whole_hold_the_rate)
{
    const layout map = weighted_map(16, 96, 16, 2.0, three_pulse);
    check_counted_rate(map, {cfar_kind::ca, 24, 2, 5, 1, 0.75}, 1e-2, false);
    check_counted_rate(map, {cfar_kind::go, 12, 2, 3, 1, 0.75}, 1e-2, false);
}

BOOST_AUTO_TEST_CASE(row_gain_is_the_cancellers_response)
{
    layout map = white_map(8, 16);
    map.doppler.canceller = {1.0, -1.0};
    map.doppler.window = {1.0, 1.0};
    const auto solved = solve_cfar(map, {cfar_kind::ca, 2, 1, 0, 0, 0.75}, 1e-3, true);
    for (int row = 0; row < 8; ++row) // the filter is 1, z − 1, −z for z on the unit circle
        BOOST_TEST(solved.row_gain[row] == (2 - std::cos(M_PI * (row - 4) / 4)) / 3,
                   boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_dead_row_and_singular_noise_leave_multipliers_finite_and_ordered)
{
    layout map = weighted_map(5, 6, 64, 16.0);
    map.doppler.window.clear();
    map.doppler.bank = {1.0, 1.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.5, 1.0, 0.5};
    for (const cfar_kind kind : kinds) {
        const cfar_window window{kind, 1, 0, 1, 0, 0.75};
        const auto loose = solve_cfar(map, window, 0.5, true);
        const auto strict = solve_cfar(map, window, 1e-15, true);
        BOOST_TEST(std::isnormal(strict.row_gain[2]));
        for (size_t i = 0; i < loose.multiplier.size(); ++i) {
            BOOST_TEST(loose.multiplier[i] > 0.0F);
            BOOST_TEST(strict.multiplier[i] > loose.multiplier[i]);
            BOOST_TEST(std::isfinite(strict.multiplier[i]));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_result_is_the_same_when_solved_afresh)
{
    const cfar_window window{cfar_kind::go, 4, 1, 0, 0, 0.75};
    const layout map = weighted_map(1, 40, 16, 2.0);
    const double first = interior(map, window, 1e-6);
    for (int chirp = 17; chirp < 30; ++chirp) // more than are cached
        BOOST_TEST(interior(weighted_map(1, 40, chirp, 2.0), window, 1e-6) != first);
    BOOST_TEST(interior(map, window, 1e-6) == first);
}

BOOST_AUTO_TEST_CASE(a_window_that_does_not_fit_is_refused)
{
    for (const cfar_window& window : {cfar_window{cfar_kind::ca, 4, 3, 0, 0, 0.75},
                                      cfar_window{cfar_kind::go, 0, 0, 1, 0, 0.75},
                                      cfar_window{cfar_kind::ca, 1, 0, 2, 0, 0.75},
                                      cfar_window{cfar_kind::os, 1, 0, 0, 0, 0.0}})
        BOOST_CHECK_THROW(solve_cfar(white_map(4, 7), window, 1e-3, true), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(the_rank_rounds_up_but_not_by_rounding_error)
{
    BOOST_TEST(design::os_rank({cfar_kind::os, 1, 0, 0, 0, 0.75}, 17) == 13);
    BOOST_TEST(design::os_rank({cfar_kind::os, 1, 0, 0, 0, 0.55}, 100) == 55);
    BOOST_TEST(design::os_rank({cfar_kind::os, 1, 0, 0, 0, 1e-12}, 4) == 1);
}

BOOST_AUTO_TEST_CASE(the_clutter_map_holds_its_rate_through_warm_up_and_after)
{
    for (const double weight : {0.001, 0.03, 0.125, 0.7, 1.0})
        for (const double pfa : {0.5, 1e-6, 1e-15}) {
            const std::vector<float> multipliers = design::clutter_map_multipliers(weight, pfa);
            real_taps shares; // of each past scan in the map
            double worst = 0.0;
            for (size_t scan = 1; scan < multipliers.size() + 200; ++scan) {
                const double gain = std::max(weight, 1.0 / scan);
                for (double& share : shares)
                    share *= 1 - gain;
                shares.push_back(gain);
                if (scan > 200 && scan % 97 != 0)
                    continue;
                double log_rate = 0.0;
                for (const double share : shares)
                    log_rate -=
                        std::log1p(multipliers[std::min(scan, multipliers.size()) - 1] * share);
                worst = std::max(worst, std::abs(log_rate - std::log(pfa)));
            }
            BOOST_TEST(worst < 2e-5, "weight " << weight << ", pfa " << pfa << ": " << worst);
        }
}

BOOST_AUTO_TEST_SUITE_END()
