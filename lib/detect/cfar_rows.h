// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_training.h"

namespace gr::gpuradar::design {

//! Each row's multipliers, from the nearer end of range to the middle, as a solved row's.
struct row_solutions {
    struct match {
        size_t solution;
        double factor;
    };
    std::vector<real_taps> solutions;
    std::vector<match> rows;
};

//! Solves the rows whose noise differs most, and gives the others the most alike of those.
row_solutions solve_rows(map_noise& noise, const cfar_window& window, int clippings, double pfa);

} // namespace gr::gpuradar::design
