// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::design {

//! Whether a covariance's imaginary parts are too small to matter, which saves most of the work.
bool is_real(const complex_taps& covariance);

/*!
 * The exact law of the test |y|² > multiplier · Σ weight[i]·|x[i]|² on correlated Gaussian cells.
 *
 * With C the covariance of √weight·x, c its covariance with y, and g(s) = 1 − s·cᴴ(I + sC)⁻¹c, the
 * multiplier s·g has Pfa = g / (det(I + sC)·d(s·g)/ds). That is the residue at the one positive
 * pole of the test's moment generating function. The tilt s also makes false alarms typical when
 * the cells' density is multiplied by exp(−s·Σ weight[i]·|x[i]|²).
 */
class weighted_sum_test
{
public:
    //! \p covariance is that of training_set: y first. \p weights has one element fewer a side.
    weighted_sum_test(const complex_taps& covariance, const real_taps& weights);

    double multiplier(double tilt) const { return tilt * at(tilt).variance; }
    double tilt_for_pfa(double pfa) const;
    double tilt_for_multiplier(double wanted) const;

private:
    struct point {
        double variance; // g
        double log_pfa;
    };
    point at(double tilt) const;

    // The covariance in tridiagonal form, y still first, so that each tilt costs one pass.
    real_taps d_diagonal;
    real_taps d_beside;
};

} // namespace gr::gpuradar::design
