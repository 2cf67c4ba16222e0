// SPDX-License-Identifier: GPL-3.0-or-later
// A false alarm's chance is the mean, over the noise estimate, of the chance that a cell exceeds
// its threshold. That is summed on a grid of the estimate's logarithm, where its density is smooth.
#include "detect/cfar_summed.h"

#include "detect/cfar_textbook.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <limits>
#include <vector>

namespace gr::gpuradar::design {

namespace {

using doubles_only = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

//! The mean of \c count unit exponentials.
struct mean_power {
    double count;

    double under(double power) const
    {
        return boost::math::gamma_p(count, count * power, doubles_only());
    }
    double over(double power) const
    {
        return boost::math::gamma_q(count, count * power, doubles_only());
    }
    double density(double power) const
    {
        return count * boost::math::gamma_p_derivative(count, count * power, doubles_only());
    }
};

double estimate_density(cfar_kind kind, double channels, double first, double second, double power)
{
    if (kind == cfar_kind::os) {
        const mean_power cell{channels};
        const double under = std::clamp(cell.under(power), 1e-300, 1 - 1e-16);
        return boost::math::ibeta_derivative(second, first - second + 1, under, doubles_only()) *
               cell.density(power);
    }
    const mean_power one{channels * first};
    const mean_power other{channels * second};
    if (kind == cfar_kind::ca)
        return one.density(power);
    return kind == cfar_kind::go
               ? one.density(power) * other.under(power) + other.density(power) * one.under(power)
               : one.density(power) * other.over(power) + other.density(power) * one.over(power);
}

} // namespace

double summed_noise::quantile(double chance) const
{
    return boost::math::gamma_p_inv(1.0 * d_channels, chance, doubles_only()) / d_channels;
}

double summed_noise::rank_correlation(double chance) const
{
    const double level = quantile(chance);
    const double slope = level * mean_power{1.0 * d_channels}.density(level);
    return slope * slope / (d_channels * chance * (1 - chance));
}

double summed_noise::multiplier(cfar_kind kind, double first, double second, double pfa)
{
    if ((kind == cfar_kind::go || kind == cfar_kind::so) && (first == 0 || second == 0))
        return multiplier(cfar_kind::ca, first + second, 0, pfa);
    // Rows of a map differ little, so counts within 0.2% share a solution.
    const auto rounded = [](double count) { return std::round(500 * std::log(count + 1)); };
    double& known = d_solved[{kind, rounded(first), rounded(second), pfa}];
    if (known == 0)
        known = solve(kind, first, second, pfa);
    return known;
}

double summed_noise::solve(cfar_kind kind, double first, double second, double pfa) const
{
    const bool ranked = kind == cfar_kind::os;
    const double step = 0.4 / std::sqrt(d_channels * (first + (ranked ? 0 : second) + 1));
    const double middle = ranked ? quantile(second / (first + 1)) : 1.0;
    std::vector<std::pair<double, double>> estimates; // and their chances
    for (const int way : {1, -1}) {
        double chance = 1.0;
        for (int i = way > 0 ? 0 : -1; chance > 1e-5 * pfa * step; i += way) {
            const double power = middle * std::exp(i * step);
            chance = estimate_density(kind, d_channels, first, second, power) * power * step;
            estimates.emplace_back(power, chance);
        }
    }
    const auto log_pfa = [&](double multiplier) {
        double sum = std::numeric_limits<double>::min();
        for (const auto& [power, chance] : estimates)
            sum += chance * mean_power{1.0 * d_channels}.over(multiplier * power);
        return std::log(sum);
    };
    return solve_falling(log_pfa, std::log(pfa), quantile(1 - pfa) / middle);
}

} // namespace gr::gpuradar::design
