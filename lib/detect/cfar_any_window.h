// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_summed.h"

#include <gnuradio/gpuradar/layout.h>

#include <array>

namespace gr::gpuradar::design {

//! Training cells in any shape, and their noise.
struct any_window {
    cfar_kind kind; //!< GO and SO have cells in both halves
    int cells;
    int nearer;              //!< GO and SO: so many, which come first, are the nearer half
    int rank;                //!< OS
    complex_taps covariance; //!< as training_set's
};

//! Multipliers for windows that aren't rectangles. Each takes its moment estimate, corrected as the
//! first window of like moments was, so that few have to be solved.
class any_window_solver
{
public:
    //! Each cell is the mean power of \p summed maps.
    any_window_solver(int summed, double pfa) : d_summed(summed), d_pfa(pfa) {}

    double multiplier(const any_window& window);

private:
    struct estimate {
        double multiplier;
        //! Windows that are near in all of these have the same correction.
        std::array<double, 4> traits;
    };
    struct solved {
        cfar_kind kind;
        std::array<double, 4> traits;
        double correction;
    };

    estimate estimated(const any_window& window, summed_noise* summed) const;
    double correction(const any_window& window);

    summed_noise d_summed;
    double d_pfa;
    std::vector<solved> d_solved;
};

} // namespace gr::gpuradar::design
