// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_moments.h"

#include "detect/cfar_multipliers.h"
#include "detect/cfar_textbook.h"

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

//! The chance that a cell lies under the ranked one.
double os_quantile(const cfar_window& window, double cells)
{
    return os_rank(window, static_cast<int>(cells)) / (cells + 1);
}

double independent_multiplier(const training_set& set, double first, double second, double pfa)
{
    return design::independent_multiplier(set.window.kind, set.noise->summed(), first, second, pfa);
}

} // namespace

moment_weights::moment_weights(bool is_ranked, double quantile, const summed_noise* summed,
                               double pfa)
    : ranked(is_ranked), alarm(summed != nullptr ? summed->excess(pfa) : -std::log(pfa))
{
    if (!ranked)
        return;
    const double level = -std::log1p(-quantile);
    odds = (1 - quantile) * level / quantile;
    linear = summed != nullptr ? summed->rank_correlation(quantile) : odds * level;
}

double independent_multiplier(cfar_kind kind, summed_noise* summed, double first, double second,
                              double pfa)
{
    if (summed != nullptr)
        return summed->multiplier(kind, first, second, pfa);
    if (kind == cfar_kind::go || kind == cfar_kind::so)
        return textbook_halves(kind == cfar_kind::go, first, second, pfa);
    return kind == cfar_kind::ca ? textbook_ca(first, pfa) : textbook_os(first, second, pfa);
}

double textbook_multiplier(const training_set& set, double pfa)
{
    const cfar_window& window = set.window;
    if (set.compares_halves())
        return independent_multiplier(set, window.side_cells(set.nearer),
                                      window.side_cells(set.farther), pfa);
    return independent_multiplier(
        set, set.size(), window.kind == cfar_kind::os ? os_rank(window, set.size()) : 0, pfa);
}

row_moments::row_moments(const training_set& set, double pfa)
    : d_set(set), d_pfa(pfa), d_pairs(sum_pairs(1))
{
    if (set.window.kind == cfar_kind::os)
        d_close_pairs = sum_pairs(close_power);
    for (int row = -set.window.doppler_reach(); row <= set.window.doppler_reach(); ++row) {
        d_row_power.push_back(set.between_rows(row, row).real());
        d_row_correlation.push_back(std::norm(set.between_rows(row, 0)));
    }
}

row_moments::pair_sums row_moments::sum_pairs(int power) const
{
    const auto raised = [power](std::complex<double> correlation) {
        return power == 1 ? std::norm(correlation) : std::pow(std::norm(correlation), power);
    };
    const cfar_window& window = d_set.window;
    const int reach = window.doppler_reach();
    pair_sums sums;
    for (int one = -reach; one <= reach; ++one) {
        const int last = std::min(reach, one + d_set.noise->correlated_rows());
        for (int other = one; other <= last; ++other) {
            const double term = raised(d_set.between_rows(one, other)) * (one == other ? 1 : 2);
            const int trains =
                (std::abs(one) > window.guard_doppler) + (std::abs(other) > window.guard_doppler);
            sums.rows[0] += term;
            sums.rows[1] += term * trains / 2;
            sums.rows[2] += trains == 2 ? term : 0.0;
        }
    }
    sums.columns = {0.0};
    double added = 0.0;
    for (int lag = 0; lag <= 2 * window.range_reach(); ++lag) {
        added += raised(d_set.along_range(lag)) * (lag == 0 ? 1 : 2);
        sums.columns.push_back(sums.columns.back() + added);
    }
    return sums;
}

double row_moments::sum_over(const pair_sums& sums, int first, int last) const
{
    const auto among = [&](int from, int to) { return sums.columns[std::max(to - from + 1, 0)]; };
    const int low = std::max(first, -d_set.window.guard_range);
    const int high = std::min(last, d_set.window.guard_range);
    const double guarded = among(low, high);
    const double mixed = low > high ? 0.0
                                    : among(first, high) - among(first, low - 1) +
                                          among(low, last) - among(high + 1, last) - 2 * guarded;
    return (among(first, last) - mixed - guarded) * sums.rows[0] + mixed * sums.rows[1] +
           guarded * sums.rows[2];
}

row_moments::moments row_moments::over_columns(int first, int last) const
{
    const cfar_window& window = d_set.window;
    const bool ranked = window.kind == cfar_kind::os;
    const double quantile =
        ranked ? os_quantile(window, window.side_cells(-first) + window.side_cells(last) +
                                         window.own_range_cells())
               : 0.5;
    const moment_weights weights(ranked, quantile, d_set.noise->summed(), d_pfa);

    moments sums;
    double power = 0.0;
    for (int range = first; range <= last; ++range) {
        const double column = std::norm(d_set.along_range(range));
        for (int i = 0; i <= 2 * window.doppler_reach(); ++i) {
            if (std::abs(range) <= window.guard_range &&
                std::abs(i - window.doppler_reach()) <= window.guard_doppler)
                continue;
            sums.cells += 1;
            power += d_row_power[i];
            sums.leak += weights.leak(column * d_row_correlation[i]);
        }
    }
    if (sums.cells == 0)
        return sums;

    const double pairs = weights.pairs(sum_over(d_pairs, first, last),
                                       ranked ? sum_over(d_close_pairs, first, last) : 0.0);
    sums.mean = power / sums.cells;
    sums.independent = std::clamp(power * power / pairs, 1.0, sums.cells);
    sums.leak /= power;
    return sums;
}

moment_estimate row_moments::estimate(int nearer, int farther) const
{
    const cfar_kind kind = d_set.window.kind;
    moments all;
    double spread = 0.0;
    double deciding = 0.0;
    if (d_set.compares_halves()) {
        const moments one = over_columns(-nearer, -1);
        const moments other = over_columns(1, farther);
        all.cells = one.cells + other.cells;
        all.mean = (one.mean * one.cells + other.mean * other.cells) / all.cells;
        all.leak = (one.leak * one.cells + other.leak * other.cells) / all.cells;
        all.independent = deciding = one.independent + other.independent;
        if (kind == cfar_kind::so && one.cells > 0 && other.cells > 0)
            deciding = std::min(one.independent, other.independent);
        spread = independent_multiplier(d_set, one.independent, other.independent, d_pfa);
    } else {
        all = over_columns(-nearer, farther);
        deciding = all.independent;
        const double rank =
            kind == cfar_kind::os ? os_quantile(d_set.window, all.cells) * (deciding + 1) : 0;
        spread = independent_multiplier(d_set, deciding, rank, d_pfa);
    }
    spread /= all.mean;
    const double departure = all.leak + std::abs(all.mean - 1) + (1 - all.independent / all.cells);
    return {spread, spread / (1 + all.leak), deciding, departure < 1e-8};
}

} // namespace gr::gpuradar::design
