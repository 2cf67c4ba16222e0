// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/checks.h"

#include <Eigen/Core>

#include <functional>

namespace gr::gpuradar::simulation {

//! F with Fᵀ·conj(F) equal to the covariance, in as few rows as that takes: Cholesky's with
//! pivoting, which unlike a library's stops at the rank and never forms the whole matrix. If that
//! would take too long, the refusal says that there are \p size \p counted.
template <typename Value>
Eigen::MatrixX<Value> low_rank_factor(int size, const std::function<Value(int, int)>& covariance,
                                      std::string_view counted = "pulses; lower width_mps")
{
    constexpr double negligible = 1e-13;
    constexpr int64_t most_work = int64_t{1} << 32;
    Eigen::VectorXd left(size);
    for (int n = 0; n < size; ++n)
        left[n] = std::real(covariance(n, n));
    std::vector<Eigen::VectorX<Value>> rows;
    for (int pivot = 0; left.maxCoeff(&pivot) > negligible;) {
        require(static_cast<int64_t>(rows.size() * rows.size()) * size < most_work,
                "the clutter's spectrum is too wide to simulate over {} {} or pulses_per_cpi", size,
                counted);
        Eigen::VectorX<Value> row(size);
        for (int n = 0; n < size; ++n)
            row[n] = covariance(n, pivot);
        for (const auto& earlier : rows)
            row -= Eigen::numext::conj(earlier[pivot]) * earlier;
        row /= std::sqrt(left[pivot]);
        left -= row.cwiseAbs2();
        left[pivot] = 0.0;
        rows.push_back(row);
    }
    Eigen::MatrixX<Value> factor(rows.size(), size);
    for (int n = 0; n < factor.rows(); ++n)
        factor.row(n) = rows[n];
    return factor;
}

} // namespace gr::gpuradar::simulation
