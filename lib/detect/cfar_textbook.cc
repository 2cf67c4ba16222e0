// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_textbook.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/toms748_solve.hpp>

#include <limits>

namespace gr::gpuradar::design {

namespace {

using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

//! The chance of a false alarm in which the half of \p own cells is the one chosen.
double half_pfa(bool greatest, double own, double other, double multiplier)
{
    const double share = other / (own + other + multiplier);
    const double chosen = greatest ? boost::math::ibeta(other, own, share, in_double())
                                   : boost::math::ibetac(other, own, share, in_double());
    return std::exp(-own * std::log1p(multiplier / own)) * chosen;
}

//! ln(Γ(x + step) / Γ(x))
double log_rising(double x, double step)
{
    if (x > 1e6 && step < 30) // where the difference would lose its digits
        return -std::log(boost::math::tgamma_delta_ratio(x, step, in_double()));
    return boost::math::lgamma(x + step, in_double()) - boost::math::lgamma(x, in_double());
}

} // namespace

double solve_falling(const std::function<double(double)>& falling, double value, double guess)
{
    std::uintmax_t iterations = 400;
    const auto [low, high] = boost::math::tools::bracket_and_solve_root(
        [&](double x) { return falling(x) - value; }, guess, 1.5, false,
        boost::math::tools::eps_tolerance<double>(36), iterations);
    return (low + high) / 2;
}

double textbook_ca(double cells, double pfa) { return cells * std::expm1(-std::log(pfa) / cells); }

double textbook_halves(bool greatest, double nearer, double farther, double pfa)
{
    if (nearer == 0 || farther == 0)
        return textbook_ca(nearer + farther, pfa);
    const auto log_pfa = [&](double multiplier) {
        return std::log(half_pfa(greatest, nearer, farther, multiplier) +
                        half_pfa(greatest, farther, nearer, multiplier) +
                        std::numeric_limits<double>::min());
    };
    const double guess = textbook_ca(greatest ? nearer + farther : std::min(nearer, farther), pfa);
    return solve_falling(log_pfa, std::log(pfa), guess);
}

double textbook_os(double cells, double rank, double pfa)
{
    const double above = cells - rank + 1;
    const double scale = log_rising(above, rank);
    const auto log_pfa = [&](double multiplier) {
        return scale - log_rising(above + multiplier, rank);
    };
    return solve_falling(log_pfa, std::log(pfa), textbook_ca(rank, pfa) * (above / rank + 0.5));
}

} // namespace gr::gpuradar::design
