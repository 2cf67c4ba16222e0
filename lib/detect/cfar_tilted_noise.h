// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_ranked_noise.h"

#include <gnuradio/gpuradar/layout.h>

#include <Eigen/Core>

#include <optional>
#include <random>

namespace gr::gpuradar::design {

//! Asks for noise whose density is multiplied by exp(−Σ element[i]·power of training cell i).
using noise_tilt = real_taps;

struct noise_draws {
    Eigen::MatrixXd power; //!< a column per draw: the test cell, then the training cells
    real_taps weight;      //!< a set's weights add up to its probability in plain noise
};

//! Draws about \p count windows from an even mixture of \p tilts, with a test cell strong enough
//! for a false alarm under each. \p covariance is that of training_set.
//! With \p ranked, ranked_noise joins the mixture unless the cells are too alike for it.
noise_draws draw_tilted_noise(const complex_taps& covariance, const std::vector<noise_tilt>& tilts,
                              const std::optional<ranked_alarms>& ranked, int count,
                              std::mt19937_64& random);

} // namespace gr::gpuradar::design
