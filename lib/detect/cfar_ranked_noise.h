// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

#include <random>

namespace gr::gpuradar::design {

//! The false alarms of an OS, as far as they are known.
struct ranked_alarms {
    int rank;
    double multiplier;
    double test_power; //!< the mean
};

/*!
 * Noise in which `rank` training cells are weak, drawn one cell after another.
 *
 * Nearly independent cells can be weak in far more patterns than a mixture of tilts can cover.
 */
class ranked_noise
{
public:
    //! \p factor is the lower Cholesky factor of training_set's covariance.
    ranked_noise(const Eigen::MatrixXcd& factor, const ranked_alarms& alarms);

    //! Fills in the amplitudes of the test cell and then the training cells.
    void draw(std::complex<double>* cells, std::mt19937_64& random);

    //! The density of \p cells over that of plain noise.
    double density_ratio(const std::complex<double>* cells);

private:
    //! A cell's law, given those before it.
    struct next_cell {
        std::complex<double> mean;
        double deviation;
        double forced; // the chance that it is drawn from under the weak level instead
    };
    template <typename Visit>
    void walk(const std::complex<double>* cells, double weak, Visit visit);

    Eigen::MatrixXcd d_factor;
    int d_rank;
    double d_multiplier;
    double d_shape; // of the test cell's power, which has a gamma distribution
    double d_rate;
    double d_log_scale;
    Eigen::VectorXcd d_means;
};

} // namespace gr::gpuradar::design
