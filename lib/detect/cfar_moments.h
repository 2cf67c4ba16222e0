// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_training.h"

#include <array>

namespace gr::gpuradar::design {

//! Whether two cells lie under a quantile correlates as a series in their squared correlation. This
//! one power stands for all its terms but the first.
inline constexpr int close_power = 6;

//! How the correlations of training cells count towards the moments of a noise estimate.
struct moment_weights {
    //! \p quantile is the chance that a cell lies under the ranked one. \p summed may be null.
    moment_weights(bool is_ranked, double quantile, const summed_noise* summed, double pfa);

    //! What a false alarm adds to a cell that has this squared correlation with it. However strong
    //! a cell becomes, it moves a rank by one place only.
    double leak(double likeness) const
    {
        return ranked ? -std::expm1(-odds * alarm * likeness) / odds : alarm * likeness;
    }
    //! From the sums of squared correlations, and of their close_power.
    double pairs(double plain, double close) const { return linear * plain + (1 - linear) * close; }

    bool ranked;
    double alarm;
    double odds = 0.0;
    double linear = 1.0;
};

//! For independent cells, counted as summed_noise::multiplier() has them. \p summed may be null.
double independent_multiplier(cfar_kind kind, summed_noise* summed, double first, double second,
                              double pfa);

//! The multiplier of \p set if its cells were independent.
double textbook_multiplier(const training_set& set, double pfa);

//! A multiplier from the mean and variance of the noise estimate. Its error falls as the square of
//! the number of independent cells, so it also carries a solution to a like window, edge or row.
struct moment_estimate {
    double spread;            //!< the multiplier if the test cell were independent of the rest
    double multiplier;        //!< less, as the test cell raises its own noise estimate
    double independent_cells; //!< in the average that decides the multiplier
    bool is_exact;            //!< the cells are independent after all
};

//! The moments of one row's window, for any clipping.
class row_moments
{
public:
    //! The clipping of \p set doesn't matter.
    row_moments(const training_set& set, double pfa);

    moment_estimate estimate(int nearer, int farther) const;

private:
    //! Sums of one power of the squared correlation over pairs of cells.
    struct pair_sums {
        std::array<double, 3> rows{}; // by how many of the two lie in guarded columns
        real_taps columns;            // element n: over all pairs among n adjacent columns
    };
    struct moments {
        double cells = 0.0;
        double mean = 0.0;
        double independent = 0.0;
        double leak = 0.0; // what a false alarm adds to the estimate, over the estimate
    };

    pair_sums sum_pairs(int power) const;
    double sum_over(const pair_sums& sums, int first, int last) const;
    moments over_columns(int first, int last) const;

    training_set d_set;
    double d_pfa;
    pair_sums d_pairs;
    pair_sums d_close_pairs;     // OS only
    real_taps d_row_power;       // of each of the window's rows
    real_taps d_row_correlation; // squared, with the test cell's row
};

} // namespace gr::gpuradar::design
