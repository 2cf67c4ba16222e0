// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_moments.h"

namespace gr::gpuradar::design {

//! The training cells of clipping \p index, in a map with \p clippings of them.
training_set clipped_set(map_noise& noise, const cfar_window& window, int row, int index,
                         int clippings);

/*!
 * Solves a row's multipliers from the nearer end of range to the middle; the rest mirror them.
 *
 * Work is budgeted from sizes, never from a clock, so that results are the same on every run.
 * Clippings that don't fit take their moment estimate, corrected as their solved neighbours' are.
 */
class row_solver
{
public:
    //! \p distinct_rows is how many rows might be asked for, and \p typical_row is the first.
    row_solver(map_noise& noise, const cfar_window& window, int clippings, double pfa,
               int typical_row, int distinct_rows);

    int affordable_rows() const { return d_affordable_rows; }

    real_taps solve(int row);

private:
    training_set clipped(int row, int index) const;
    int draws(int cells, bool is_main) const;
    double cost(int cells, bool is_main) const;
    double correction(const training_set& set, const moment_estimate& whole, bool is_main) const;
    real_taps corrections(int row, const std::vector<moment_estimate>& estimates) const;

    map_noise& d_noise;
    cfar_window d_window;
    int d_clippings;
    int d_middle;
    double d_pfa;
    int d_typical_row;
    bool d_real = false;
    int d_most_cells;
    bool d_every_clipping;
    int d_affordable_rows;
    real_taps d_typical_corrections;
};

} // namespace gr::gpuradar::design
