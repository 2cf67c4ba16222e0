// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_ranked_noise.h"

#include <boost/math/special_functions/gamma.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>

namespace gr::gpuradar::design {

using complex = std::complex<double>;

ranked_noise::ranked_noise(const Eigen::MatrixXcd& factor, const ranked_alarms& alarms)
    : d_factor(factor), d_rank(alarms.rank),
      // About e times the design rate, so that the draws lie on both sides of the answer.
      d_multiplier(alarms.multiplier * std::exp(-1 / std::max(alarms.test_power - 1, 1.0))),
      d_shape(std::max(1.0, alarms.test_power / 1.5)), d_rate(d_shape / alarms.test_power),
      d_log_scale(d_shape * std::log(d_rate) - boost::math::lgamma(d_shape))
{
}

template <typename Visit>
void ranked_noise::walk(const complex* cells, double weak, Visit visit)
{
    const double strong_anyway = std::max(std::exp(-weak), 1e-9);
    d_means = d_factor.col(0) * cells[0];
    int needed = d_rank;
    for (Eigen::Index i = 1; i < d_factor.rows(); ++i) {
        const Eigen::Index left = d_factor.rows() - i;
        const double may_be_strong = 1 - static_cast<double>(needed) / left;
        const next_cell next{d_means(i), d_factor(i, i).real(),
                             std::clamp(1 - may_be_strong / strong_anyway, 0.0, 1.0)};
        if (!visit(i, next))
            return;
        needed -= std::norm(cells[i]) < weak;
        d_means.tail(left) +=
            d_factor.col(i).tail(left) * ((cells[i] - next.mean) / next.deviation);
    }
}

void ranked_noise::draw(complex* cells, std::mt19937_64& random)
{
    boost::random::normal_distribution<double> normal(0.0, std::sqrt(0.5));
    boost::random::uniform_01<double> uniform;
    const double test_power =
        boost::random::gamma_distribution<double>(d_shape, 1 / d_rate)(random);
    const double weak = test_power / d_multiplier;
    const double chance = -std::expm1(-weak);
    cells[0] = std::sqrt(test_power);
    walk(cells, weak, [&](Eigen::Index i, const next_cell& next) {
        const complex white{normal(random), normal(random)};
        if (uniform(random) < next.forced)
            cells[i] = white * std::sqrt(-std::log1p(-chance * uniform(random)) / std::norm(white));
        else
            cells[i] = next.mean + next.deviation * white;
        return true;
    });
}

double ranked_noise::density_ratio(const complex* cells)
{
    constexpr double overwhelming = 1e100;
    const double test_power = std::norm(cells[0]);
    const double weak = test_power / d_multiplier;
    const double chance = -std::expm1(-weak);
    double ratio =
        std::exp(d_log_scale + (d_shape - 1) * std::log(test_power) + (1 - d_rate) * test_power);
    walk(cells, weak, [&](Eigen::Index i, const next_cell& next) {
        const double power = std::norm(cells[i]);
        const double variance = next.deviation * next.deviation;
        double factor = 1 - next.forced;
        if (power < weak && next.forced > 0.0) {
            const double surprise = std::min(std::norm(cells[i] - next.mean) / variance, 200.0);
            factor += next.forced * variance / chance * std::exp(surprise - power);
        }
        ratio = std::min(ratio * factor, overwhelming);
        return ratio > 0.0;
    });
    return ratio;
}

} // namespace gr::gpuradar::design
