// SPDX-License-Identifier: GPL-3.0-or-later
#include "design/cfar_tilted_noise.h"

#include <Eigen/Cholesky>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

namespace gr::gpuradar::design {

namespace {

using Eigen::Index;
using Eigen::MatrixXcd;
using Eigen::MatrixXd;

//! The lower Cholesky factor, whose first column is what the test cell explains of each cell.
MatrixXcd cholesky_factor(const complex_taps& covariance, Index size)
{
    MatrixXcd matrix = Eigen::Map<const MatrixXcd>(covariance.data(), size, size);
    Eigen::LLT<MatrixXcd> factor(matrix);
    // Rows deep in a canceller's notch have covariances good to a few digits only.
    for (double loading = 1e-9; factor.info() != Eigen::Success; loading *= 10) {
        matrix.diagonal().array() += loading;
        factor.compute(matrix);
    }
    return factor.matrixL();
}

//! Given the test cell's amplitude y, the training cells are y·mean + colouring·(white noise).
struct tilted_gaussian {
    MatrixXcd mean;
    MatrixXcd colouring;
    double shape; // of the test cell's power, which has a gamma distribution
    double rate;
    //! ln(density over that of plain noise), as factors on the powers, ln(test power) and 1.
    Eigen::VectorXd log_ratio;
};

tilted_gaussian apply_tilt(const MatrixXcd& factor, const noise_tilt& tilt)
{
    const Index cells = factor.rows() - 1;
    const Eigen::Map<const Eigen::VectorXd> strength(tilt.data(), cells);
    const MatrixXcd weighted = strength.cwiseSqrt().asDiagonal() * factor.bottomRows(cells);
    const MatrixXcd gram = weighted.adjoint() * weighted;
    const Eigen::LLT<MatrixXcd> precision(
        MatrixXcd(gram.bottomRightCorner(cells, cells) + MatrixXcd::Identity(cells, cells)));
    const MatrixXcd shift = precision.solve(MatrixXcd(gram.bottomLeftCorner(cells, 1)));
    const MatrixXcd residual = factor.bottomRightCorner(cells, cells);
    MatrixXcd transposed = residual.adjoint();
    precision.matrixL().solveInPlace(transposed);

    tilted_gaussian made;
    made.mean = factor.bottomLeftCorner(cells, 1) - residual.lazyProduct(shift);
    made.colouring = transposed.adjoint();
    const double cost = 1 + shift.squaredNorm();
    const double test_power = 1 + strength.dot(made.colouring.rowwise().squaredNorm()) / cost;
    // A little wider than the test cell's power in false alarms, so that the weights stay bounded.
    made.shape = std::max(1.0, test_power / 1.5);
    made.rate = made.shape / test_power;

    made.log_ratio.resize(cells + 3);
    made.log_ratio(0) = cost + strength.dot(made.mean.col(0).cwiseAbs2()) - made.rate;
    made.log_ratio.segment(1, cells) = -strength;
    made.log_ratio(cells + 1) = made.shape - 1;
    made.log_ratio(cells + 2) = 2 * precision.matrixLLT().diagonal().real().array().log().sum() +
                                made.shape * std::log(made.rate) - boost::math::lgamma(made.shape);
    return made;
}

MatrixXd draw_powers(const tilted_gaussian& noise, Index count, std::mt19937_64& random)
{
    boost::random::normal_distribution<double> normal(0.0, std::sqrt(0.5));
    boost::random::gamma_distribution<double> gamma(noise.shape, 1 / noise.rate);
    const Index cells = noise.mean.rows();
    MatrixXcd white(cells, count);
    for (Index i = 0; i < white.size(); ++i)
        white(i) = {normal(random), normal(random)};
    const MatrixXcd coloured = noise.colouring * white;

    MatrixXd power(cells + 1, count);
    for (Index draw = 0; draw < count; ++draw) {
        power(0, draw) = gamma(random);
        power.col(draw).tail(cells) =
            (coloured.col(draw) + std::sqrt(power(0, draw)) * noise.mean.col(0)).cwiseAbs2();
    }
    return power;
}

} // namespace

noise_draws draw_tilted_noise(const complex_taps& covariance, const std::vector<noise_tilt>& tilts,
                              int count, std::mt19937_64& random)
{
    const auto size = static_cast<Index>(tilts.front().size()) + 1;
    const auto parts = static_cast<Index>(tilts.size());
    const Index each = (count + parts - 1) / parts;
    const MatrixXcd factor = cholesky_factor(covariance, size);

    noise_draws draws{MatrixXd(size, each * parts), {}};
    MatrixXd log_ratios(parts, size + 2);
    for (Index part = 0; part < parts; ++part) {
        const tilted_gaussian noise = apply_tilt(factor, tilts[part]);
        draws.power.middleCols(part * each, each) = draw_powers(noise, each, random);
        log_ratios.row(part) = noise.log_ratio;
    }
    MatrixXd terms = MatrixXd::Ones(size + 2, each);
    for (Index part = 0; part < parts; ++part) {
        terms.topRows(size) = draws.power.middleCols(part * each, each);
        terms.row(size) = terms.row(0).array().log();
        const MatrixXd logs = log_ratios * terms;
        for (Index draw = 0; draw < each; ++draw)
            draws.weight.push_back(1 /
                                   (each * logs.col(draw).array().max(-300).min(300).exp().sum()));
    }
    return draws;
}

} // namespace gr::gpuradar::design
