// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_row_solver.h"

#include "detect/cfar_sampling.h"
#include "detect/cfar_weighted_sum.h"

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

constexpr double budget = 0.8; // in the units of cost(): about a second of one core

//! Clippings to solve: dense where a side gains its first cells, then ever sparser.
std::vector<int> sparse_clippings(const cfar_window& window, int middle)
{
    std::vector<int> chosen{0, std::min(window.guard_range, middle), middle};
    for (int step = 1; step < middle; step *= step < 16 ? 2 : 4) {
        if (window.train_doppler > 0 && step < window.guard_range)
            chosen.push_back(step);
        chosen.push_back(std::min(window.guard_range + step, middle));
    }
    std::sort(chosen.begin(), chosen.end());
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
    return chosen;
}

bool is_plain_mean(const training_set& set)
{
    const int shorter = set.window.side_cells(std::min(set.nearer, set.farther));
    return set.window.kind == cfar_kind::ca || (set.compares_halves() && shorter == 0) ||
           set.size() == 1;
}

double mean_multiplier(const training_set& set, double pfa)
{
    const weighted_sum_test test(set.covariance(), real_taps(set.size(), 1.0 / set.size()));
    return test.multiplier(test.tilt_for_pfa(pfa));
}

} // namespace

training_set clipped_set(map_noise& noise, const cfar_window& window, int row, int index,
                         int clippings)
{
    return {&noise, window, row, std::min(index, window.range_reach()),
            std::min(clippings - 1 - index, window.range_reach())};
}

row_solver::row_solver(map_noise& noise, const cfar_window& window, int clippings, double pfa,
                       int typical_row, int distinct_rows)
    : d_noise(noise), d_window(window), d_clippings(clippings), d_middle((clippings - 1) / 2),
      d_pfa(pfa), d_typical_row(typical_row), d_most_cells(window.kind == cfar_kind::ca   ? 320
                                                           : window.kind == cfar_kind::os ? 96
                                                                                          : 128)
{
    const training_set middle = clipped(typical_row, d_middle);
    d_real = is_real(middle.reduced(d_most_cells).covariance());
    if (window.kind == cfar_kind::ca && d_real)
        d_most_cells = 512;
    double row_cost = 0.0;
    for (int index = 0; index <= d_middle; ++index)
        row_cost += cost(clipped(typical_row, index).size(), false);

    d_every_clipping = row_cost * std::min(distinct_rows, 16) <= budget;
    if (!d_every_clipping)
        row_cost = cost(std::min(middle.size(), d_most_cells), false) + 1e-4 * d_middle;
    d_affordable_rows = std::max(static_cast<int>(budget / row_cost), 8);
}

training_set row_solver::clipped(int row, int index) const
{
    return clipped_set(d_noise, d_window, row, index, d_clippings);
}

//! The main window is the one that most of the map's cells have.
int row_solver::draws(int cells, bool is_main) const
{
    const int edge = d_window.kind == cfar_kind::os ? 8000 : 5000;
    return edge * (is_main ? 6 : 1) * 32 / std::max(cells, 32);
}

double row_solver::cost(int cells, bool is_main) const
{
    const double size = cells;
    const double closed_form = 5e-5 + size * size * (2e-8 + size * (d_real ? 3e-10 : 1.2e-9));
    if (d_window.kind == cfar_kind::ca)
        return closed_form;
    const double draw = 3e-7 + size * (3e-8 + size * 1e-9);
    return 4 * closed_form +
           draws(cells, is_main) * draw * (d_window.kind == cfar_kind::os ? 6 : 1);
}

//! ln(multiplier / moment estimate)
double row_solver::correction(const training_set& set, const moment_estimate& whole,
                              bool is_main) const
{
    if (whole.is_exact)
        return 0.0;
    if (const summed_noise* summed = set.noise->summed()) {
        // The error of moments goes as the square of how far into the tail a false alarm lies.
        map_noise one = set.noise->of_one_channel();
        training_set alone = set;
        alone.noise = &one;
        const double share = summed->excess(d_pfa) / std::log(d_pfa);
        if (share * share < 0.04) // what is left moves the rate by about 1%, and takes a second
            return 0.0;
        return share * share *
               correction(alone, row_moments(alone, d_pfa).estimate(set.nearer, set.farther),
                          is_main);
    }
    int most = d_most_cells;
    if (is_main && d_window.kind == cfar_kind::ca)
        most = d_real ? 1280 : 800;
    const training_set part = set.reduced(most);
    const double solved = is_plain_mean(part)
                              ? mean_multiplier(part, d_pfa)
                              : sampled_multiplier(part, d_pfa, draws(part.size(), is_main));
    if (part.size() == set.size())
        return std::log(solved / whole.multiplier);
    const moment_estimate estimate = row_moments(part, d_pfa).estimate(part.nearer, part.farther);
    const double share = std::min(estimate.independent_cells / whole.independent_cells, 1.0);
    return std::log(solved / estimate.multiplier) * share * share;
}

real_taps row_solver::corrections(int row, const std::vector<moment_estimate>& estimates) const
{
    const auto solved = [&](int index) {
        return correction(clipped(row, index), estimates[index],
                          index == d_middle && row == d_typical_row);
    };
    real_taps logs(d_middle + 1);
    if (d_every_clipping) {
        for (int index = 0; index <= d_middle; ++index)
            logs[index] = solved(index);
    } else if (d_typical_corrections.empty()) {
        int before = 0;
        for (const int index : sparse_clippings(d_window, d_middle)) {
            logs[index] = solved(index);
            for (int i = before + 1; i < index; ++i)
                logs[i] =
                    logs[before] + (logs[index] - logs[before]) * (i - before) / (index - before);
            before = index;
        }
    } else {
        const double difference = solved(d_middle) - d_typical_corrections.back();
        for (int index = 0; index <= d_middle; ++index)
            logs[index] = d_typical_corrections[index] + difference;
    }
    return logs;
}

real_taps row_solver::solve(int row)
{
    const row_moments moments(clipped(row, d_middle), d_pfa);
    std::vector<moment_estimate> estimates;
    for (int index = 0; index <= d_middle; ++index) {
        const training_set set = clipped(row, index);
        estimates.push_back(moments.estimate(set.nearer, set.farther));
    }
    real_taps multipliers = corrections(row, estimates);
    if (row == d_typical_row)
        d_typical_corrections = multipliers;
    for (int index = 0; index <= d_middle; ++index)
        multipliers[index] = estimates[index].multiplier * std::exp(multipliers[index]);
    return multipliers;
}

} // namespace gr::gpuradar::design
