// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_weighted_sum.h"

#include "detect/cfar_textbook.h"

#include <Eigen/Eigenvalues>

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

//! Householder reflections leave the first coordinate alone.
template <typename Matrix>
void tridiagonalize(const Matrix& matrix, real_taps& diagonal, real_taps& beside)
{
    const Eigen::Tridiagonalization<Matrix> form(matrix);
    for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
        diagonal.push_back(std::real(form.packedMatrix()(i, i)));
        beside.push_back(i + 1 < matrix.rows() ? std::real(form.packedMatrix()(i + 1, i)) : 0.0);
    }
}

} // namespace

bool is_real(const complex_taps& covariance)
{
    // Imaginary parts act in second order, so these change a multiplier by about 1e-10.
    return std::all_of(covariance.begin(), covariance.end(),
                       [](std::complex<double> value) { return std::abs(value.imag()) < 1e-5; });
}

weighted_sum_test::weighted_sum_test(const complex_taps& covariance, const real_taps& weights)
{
    std::vector<std::pair<size_t, double>> used{{0, 1.0}};
    for (size_t i = 0; i < weights.size(); ++i)
        if (weights[i] > 0.0)
            used.emplace_back(i + 1, std::sqrt(weights[i]));

    Eigen::MatrixXcd scaled(used.size(), used.size());
    for (size_t j = 0; j < used.size(); ++j)
        for (size_t i = 0; i < used.size(); ++i)
            scaled(i, j) = covariance[used[j].first * (weights.size() + 1) + used[i].first] *
                           (used[i].second * used[j].second);
    if (is_real(covariance))
        tridiagonalize<Eigen::MatrixXd>(scaled.real(), d_diagonal, d_beside);
    else
        tridiagonalize(scaled, d_diagonal, d_beside);
}

weighted_sum_test::point weighted_sum_test::at(double tilt) const
{
    // Eliminating from the last cell up, cell i has the pivot 1 + tilt·variance.
    double variance = 0.0;
    double pivot = 1.0;
    double pivot_slope = 0.0;
    double log_determinant = 0.0;
    constexpr double least = 1e-18; // rounding mustn't make either of these negative
    for (size_t i = d_diagonal.size(); i-- > 0;) {
        log_determinant += std::log(pivot);
        const double explained = tilt * d_beside[i] * d_beside[i] / pivot;
        variance = std::max(d_diagonal[i] - explained, least);
        pivot_slope = std::max(variance - explained * (1 - tilt * pivot_slope / pivot), least);
        pivot = 1 + tilt * variance;
    }
    return {variance, std::log(variance / pivot_slope) - log_determinant};
}

double weighted_sum_test::tilt_for_pfa(double pfa) const
{
    return solve_falling([this](double tilt) { return at(tilt).log_pfa; }, std::log(pfa),
                         -std::log(pfa));
}

double weighted_sum_test::tilt_for_multiplier(double wanted) const
{
    return solve_falling([this](double tilt) { return -std::log(multiplier(tilt)); },
                         -std::log(wanted), wanted);
}

} // namespace gr::gpuradar::design
