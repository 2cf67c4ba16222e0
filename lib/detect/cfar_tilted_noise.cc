// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_tilted_noise.h"

#include "detect/cfar_weighted_sum.h"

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
    if (is_real(covariance))
        matrix.imag().setZero();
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

MatrixXcd draw_cells(const tilted_gaussian& noise, Index count, std::mt19937_64& random)
{
    boost::random::normal_distribution<double> normal(0.0, std::sqrt(0.5));
    boost::random::gamma_distribution<double> gamma(noise.shape, 1 / noise.rate);
    const Index cells = noise.mean.rows();
    MatrixXd white(cells, 2 * count); // the real parts, then the imaginary ones
    for (Index i = 0; i < white.size(); ++i)
        white(i) = normal(random);
    MatrixXd coloured = MatrixXd(noise.colouring.real()) * white;
    if (!noise.colouring.imag().isZero(0.0)) {
        const MatrixXd turned = MatrixXd(noise.colouring.imag()) * white;
        coloured.leftCols(count) -= turned.rightCols(count);
        coloured.rightCols(count) += turned.leftCols(count);
    }

    MatrixXcd drawn(cells + 1, count);
    drawn.bottomRows(cells).real() = coloured.leftCols(count);
    drawn.bottomRows(cells).imag() = coloured.rightCols(count);
    for (Index draw = 0; draw < count; ++draw) {
        drawn(0, draw) = std::sqrt(gamma(random));
        drawn.col(draw).tail(cells) += drawn(0, draw).real() * noise.mean.col(0);
    }
    return drawn;
}

//! For each column of \p power, the sum of the tilts' densities over that of plain noise.
real_taps density_ratios(const MatrixXd& log_ratios, const MatrixXd& power)
{
    constexpr Index batch = 256;
    const Index size = power.rows();
    real_taps ratios;
    for (Index first = 0; first < power.cols(); first += batch) {
        MatrixXd terms = MatrixXd::Ones(size + 2, std::min(batch, power.cols() - first));
        terms.topRows(size) = power.middleCols(first, terms.cols());
        terms.row(size) = terms.row(0).array().log();
        const MatrixXd logs = log_ratios * terms;
        for (Index draw = 0; draw < terms.cols(); ++draw)
            ratios.push_back(logs.col(draw).array().max(-300).min(300).exp().sum());
    }
    return ratios;
}

//! Drawing cell by cell can't look ahead, which it must where a cell follows from its neighbours.
double ranked_share(const MatrixXcd& factor)
{
    const double innovation = factor.diagonal().cwiseAbs2().mean();
    return innovation < 0.3 ? 0.0 : 0.7 * innovation;
}

} // namespace

noise_draws draw_tilted_noise(const complex_taps& covariance, const std::vector<noise_tilt>& tilts,
                              const std::optional<ranked_alarms>& ranked, int count,
                              std::mt19937_64& random)
{
    const auto size = static_cast<Index>(tilts.front().size()) + 1;
    const auto parts = static_cast<Index>(tilts.size());
    const MatrixXcd factor = cholesky_factor(covariance, size);
    const auto walks = static_cast<Index>(ranked ? count * ranked_share(factor) : 0);
    const Index each = (count - walks + parts - 1) / parts;

    MatrixXcd cells(size, each * parts + walks);
    MatrixXd log_ratios(parts, size + 2);
    for (Index part = 0; part < parts; ++part) {
        const tilted_gaussian noise = apply_tilt(factor, tilts[part]);
        cells.middleCols(part * each, each) = draw_cells(noise, each, random);
        log_ratios.row(part) = noise.log_ratio;
    }
    real_taps walked(cells.cols(), 0.0);
    if (walks > 0) {
        ranked_noise noise(factor, *ranked);
        for (Index draw = each * parts; draw < cells.cols(); ++draw)
            noise.draw(&cells(0, draw), random);
        for (Index draw = 0; draw < cells.cols(); ++draw)
            walked[draw] = noise.density_ratio(&cells(0, draw));
    }

    noise_draws draws{cells.cwiseAbs2(), {}};
    const real_taps tilted = density_ratios(log_ratios, draws.power);
    for (Index draw = 0; draw < cells.cols(); ++draw)
        draws.weight.push_back(1 / (each * tilted[draw] + walks * walked[draw]));
    return draws;
}

} // namespace gr::gpuradar::design
