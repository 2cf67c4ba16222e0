// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <vector>

namespace gr::gpuradar::tracking {

//! A column that a row may take, and what the pair is worth, which is above 0.
struct offer {
    int column;
    double gain;
};

/*!
 * \brief Pairs rows with columns, each at most once, for the greatest total gain.
 *
 * Gives each row's column, or -1. A row's search reaches only the cluster of rows that compete with
 * it, so the time follows the clusters' sizes.
 */
std::vector<int> best_pairs(const std::vector<std::vector<offer>>& rows, int columns);

} // namespace gr::gpuradar::tracking
