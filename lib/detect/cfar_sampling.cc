// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_sampling.h"

#include "detect/cfar_multipliers.h"
#include "detect/cfar_textbook.h"
#include "detect/cfar_tilted_noise.h"
#include "detect/cfar_weighted_sum.h"

#include <algorithm>
#include <numeric>

namespace gr::gpuradar::design {

namespace {

//! The draws that are false alarms at the multiplier that gives the design rate.
struct false_alarms {
    double multiplier;
    std::vector<int> draws;
};

/*!
 * A false alarm needs some training cells to be weak: all for GO, either half for SO, and any
 * `rank` of them for OS. Each such choice is a weighted-sum test, whose tilt is known.
 */
class sampler
{
public:
    sampler(const any_window& window, double pfa)
        : d_kind(window.kind), d_cells(window.cells), d_nearer(window.nearer), d_rank(window.rank),
          d_pfa(pfa), d_covariance(window.covariance), d_scratch(d_cells), d_random(d_cells)
    {
    }

    double solve(int count)
    {
        std::vector<noise_tilt> tilts = first_tilts();
        if (d_kind == cfar_kind::os) {
            // Which cells OS ignores in its false alarms is learnt from pilot runs. Small windows
            // need many tilts, as theirs are strong, and can afford them.
            const int most = std::clamp(count * 256 / (d_cells * d_cells * d_cells), 6, 128);
            d_ranked = independent_alarms();
            for (const int part : {6, 4}) {
                const noise_draws pilot = draw(tilts, count / part);
                tilts = learnt_tilts(pilot, part == 4 ? most : std::max(most / 2, 6));
                d_ranked = learnt_alarms(pilot);
            }
        }
        return find_alarms(draw(tilts, count)).multiplier;
    }

private:
    noise_draws draw(const std::vector<noise_tilt>& tilts, int count)
    {
        return draw_tilted_noise(d_covariance, tilts, d_ranked, count, d_random);
    }

    double noise_estimate(const double* power)
    {
        if (d_kind == cfar_kind::os) {
            std::copy_n(power, d_cells, d_scratch.begin());
            std::nth_element(d_scratch.begin(), d_scratch.begin() + d_rank - 1, d_scratch.end());
            return d_scratch[d_rank - 1];
        }
        const double nearer = std::accumulate(power, power + d_nearer, 0.0) / d_nearer;
        const double farther =
            std::accumulate(power + d_nearer, power + d_cells, 0.0) / (d_cells - d_nearer);
        return d_kind == cfar_kind::go ? std::max(nearer, farther) : std::min(nearer, farther);
    }

    false_alarms find_alarms(const noise_draws& draws)
    {
        std::vector<std::pair<double, int>> ratios;
        for (int i = 0; i < draws.power.cols(); ++i)
            ratios.emplace_back(draws.power(0, i) / noise_estimate(&draws.power(1, i)), i);
        std::sort(ratios.rbegin(), ratios.rend());

        false_alarms alarms{};
        double probability = 0.0;
        for (size_t i = 0; i < ratios.size() && probability < d_pfa; ++i) {
            alarms.multiplier = ratios[i].first;
            alarms.draws.push_back(ratios[i].second);
            probability += draws.weight[ratios[i].second];
        }
        return alarms;
    }

    static noise_tilt scaled(real_taps weights, double tilt)
    {
        for (double& weight : weights)
            weight *= tilt;
        return weights;
    }

    noise_tilt design_tilt(const real_taps& weights) const
    {
        return scaled(weights, weighted_sum_test(d_covariance, weights).tilt_for_pfa(d_pfa));
    }

    //! Ones for \p count cells from \p first on, wrapping around.
    real_taps run_of(int first, int count) const
    {
        real_taps weights(d_cells, 0.0);
        for (int i = 0; i < count; ++i)
            weights[(first + i) % d_cells] = 1.0;
        return weights;
    }

    //! Ones for the cells that OS would count if these were their powers.
    real_taps weakest(const double* power)
    {
        const double ranked = noise_estimate(power);
        real_taps weights(d_cells);
        std::transform(power, power + d_cells, weights.begin(),
                       [ranked](double value) { return value <= ranked ? 1.0 : 0.0; });
        return weights;
    }

    std::vector<noise_tilt> first_tilts()
    {
        if (d_kind == cfar_kind::so)
            return {design_tilt(run_of(0, d_nearer)),
                    design_tilt(run_of(d_nearer, d_cells - d_nearer))};
        std::vector<noise_tilt> tilts{design_tilt(run_of(0, d_cells))};
        if (d_kind == cfar_kind::go) {
            // With a short guard, the shorter half is the harder one to keep weak.
            for (const double share : {0.5, 0.8}) {
                real_taps weights(d_cells, (1 - share) / (d_cells - d_nearer));
                std::fill_n(weights.begin(), d_nearer, share / d_nearer);
                tilts.push_back(design_tilt(weights));
            }
            return tilts;
        }

        real_taps leak(d_cells);
        for (int i = 0; i < d_cells; ++i)
            leak[i] = std::norm(d_covariance[i + 1]);
        tilts.push_back(design_tilt(weakest(leak.data())));
        const int runs = d_cells > 64 ? 2 : std::min(d_cells, 16);
        for (int run = 0; run < runs; ++run)
            tilts.push_back(design_tilt(run_of(run * d_cells / runs, d_rank)));
        return tilts;
    }

    //! \p count of the false alarms, each as often as its probability says.
    std::vector<int> typical_alarms(const noise_draws& draws, int count)
    {
        const std::vector<int> alarms = find_alarms(draws).draws;
        // A cap keeps one lucky draw from taking every place.
        const auto weight = [&](int draw) { return std::min(draws.weight[draw], d_pfa / 16); };
        double total = 0.0;
        for (const int draw : alarms)
            total += weight(draw);
        std::vector<int> typical;
        double sum = 0.0;
        for (const int draw : alarms)
            for (sum += weight(draw); (typical.size() + 0.5) * total < sum * count;)
                typical.push_back(draw);
        return typical;
    }

    //! Tilts that each make one false alarm typical. They range from its own weak cells, which
    //! suits few independent cells, to every cell by how often it is weak, which suits many.
    std::vector<noise_tilt> learnt_tilts(const noise_draws& draws, int count)
    {
        real_taps often(d_cells, 0.0);
        for (const int draw : typical_alarms(draws, surveyed)) {
            const real_taps weak = weakest(&draws.power(1, draw));
            for (int i = 0; i < d_cells; ++i)
                often[i] += weak[i] / surveyed;
        }
        std::vector<noise_tilt> tilts;
        for (const int draw : typical_alarms(draws, count)) {
            const double* power = &draws.power(1, draw);
            const double own = (d_cells > 64 ? 0.15 : 0.5) * (tilts.size() % 3);
            real_taps weights = weakest(power);
            for (int i = 0; i < d_cells; ++i)
                weights[i] = own * weights[i] + (1 - own) * often[i];
            const double ratio = draws.power(0, draw) /
                                 std::inner_product(weights.begin(), weights.end(), power, 0.0);
            tilts.push_back(scaled(
                weights, weighted_sum_test(d_covariance, weights).tilt_for_multiplier(ratio)));
        }
        return tilts;
    }

    ranked_alarms independent_alarms() const
    {
        ranked_alarms alarms{d_rank, textbook_os(d_cells, d_rank, d_pfa), 1.0};
        for (int i = 0; i < d_rank; ++i)
            alarms.test_power += alarms.multiplier / (d_cells - i + alarms.multiplier);
        return alarms;
    }

    ranked_alarms learnt_alarms(const noise_draws& draws)
    {
        ranked_alarms alarms{d_rank, find_alarms(draws).multiplier, 0.0};
        for (const int draw : typical_alarms(draws, surveyed))
            alarms.test_power += draws.power(0, draw) / surveyed;
        return alarms;
    }

    static constexpr int surveyed = 256; // false alarms to an average

    cfar_kind d_kind;
    int d_cells;
    int d_nearer;
    int d_rank;
    double d_pfa;
    complex_taps d_covariance;
    std::optional<ranked_alarms> d_ranked;
    real_taps d_scratch;
    std::mt19937_64 d_random;
};

} // namespace

double sampled_multiplier(const training_set& set, double pfa, int draws)
{
    return sampled_multiplier(any_window{set.window.kind, set.size(),
                                         set.window.side_cells(set.nearer),
                                         os_rank(set.window, set.size()), set.covariance()},
                              pfa, draws);
}

double sampled_multiplier(const any_window& window, double pfa, int draws)
{
    return sampler(window, pfa).solve(draws);
}

} // namespace gr::gpuradar::design
