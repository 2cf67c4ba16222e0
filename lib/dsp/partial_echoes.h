// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <unordered_map>

namespace gr::gpuradar::design {

//! The cells whose filter reaches past the samples that are heard.
class partial_echoes
{
public:
    explicit partial_echoes(const range_filters& filters);

    static bool exist(const range_filters& filters)
    {
        return filters.heard_end > filters.heard_begin;
    }

    //! The share of a cell's taps that meet a sample.
    double overlap(int cell) const;
    //! Whether any cell from \p first to \p last has less than all.
    bool among(int first, int last) const;
    //! What gives a cell the noise of a whole one; 0 if it has next to none.
    double gain(int cell) const;
    //! E[y[one]·conj(y[other])] in white noise, after their gains.
    std::complex<double> covariance(int one, int other);

private:
    //! The taps of a cell that meet a sample: the first, and the end.
    std::pair<int, int> heard_taps(int cell) const;

    complex_taps d_filter;
    int d_begin, d_end;
    real_taps d_energies;                             //!< of the first n taps
    std::unordered_map<int, complex_taps> d_lag_sums; //!< Σ conj(h[m])·h[m + lag], likewise
};

} // namespace gr::gpuradar::design
