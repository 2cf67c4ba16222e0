// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/cfar_window.h"

#include <map>
#include <tuple>

namespace gr::gpuradar::design {

//! Multipliers for independent cells that are each the mean power of several channels' noise.
//! Counts of cells needn't be whole.
class summed_noise
{
public:
    explicit summed_noise(int channels) : d_channels(channels) {}

    int channels() const { return d_channels; }
    //! The power that a cell is under with this \p chance, over its mean.
    double quantile(double chance) const;
    //! What a false alarm's cell has over its mean, as far as that carries to its neighbours. For
    //! one channel it would be −ln(pfa).
    double excess(double pfa) const { return quantile(1 - pfa) - 1 + 1.0 / d_channels; }
    //! Whether two cells are under that quantile correlates as this times their powers do.
    double rank_correlation(double chance) const;

    //! CA has \p first cells. GO and SO have \p first and \p second in their halves. OS takes the
    //! \p second th smallest of \p first.
    double multiplier(cfar_kind kind, double first, double second, double pfa);

private:
    double solve(cfar_kind kind, double first, double second, double pfa) const;

    int d_channels;
    std::map<std::tuple<cfar_kind, double, double, double>, double> d_solved;
};

} // namespace gr::gpuradar::design
