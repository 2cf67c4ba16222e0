// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/cfar_window.h"
#include "detect/cfar_summed.h"
#include "dsp/doppler_noise.h"

namespace gr::gpuradar::design {

//! A map's noise, once each row has been divided by its gain.
class map_noise
{
public:
    map_noise(const layout& map, int range_lags);

    //! Over the greatest, and never zero.
    const real_taps& row_gain() const { return d_gain; }

    // Both covariances leave out phases that have no effect on powers.
    std::complex<double> along_range(int lag) const;
    std::complex<double> between_rows(int first, int second);

    //! Rows farther apart than this add next to nothing to a sum of squared correlations.
    int correlated_rows() const { return 24 * d_doppler.oversampling(); }

    //! Null unless each cell is the mean of several channels.
    summed_noise* summed() { return d_summed.channels() > 1 ? &d_summed : nullptr; }
    map_noise of_one_channel() const
    {
        map_noise one = *this;
        one.d_summed = summed_noise(1);
        return one;
    }

private:
    summed_noise d_summed;
    complex_taps d_range;
    doppler_noise d_doppler;
    int d_first_bin;
    real_taps d_gain;
    double d_greatest_gain;
};

//! A training cell's place, from the test cell, in strides.
struct cell_offset {
    int range;
    int doppler;
};

//! The training cells of one test cell.
struct training_set {
    map_noise* noise;
    cfar_window window;
    int row;
    int nearer;             //!< columns that the map has on that side, up to the window's reach
    int farther;            //!< likewise
    int range_stride = 1;   //!< cells of the map to one of the window
    int doppler_stride = 1; //!< likewise

    bool compares_halves() const
    {
        return window.kind == cfar_kind::go || window.kind == cfar_kind::so;
    }
    int size() const;
    //! In order of range, so that the nearer half comes first.
    std::vector<cell_offset> cells() const;

    std::complex<double> along_range(int lag) const;
    std::complex<double> between_rows(int first, int second) const;

    //! Of the test cell, which has unit power, and then cells(). Positive definite, column-major.
    complex_taps covariance() const;

    //! A like set of at most \p most cells: thinned where oversampled, and otherwise cut short.
    training_set reduced(int most) const;
};

} // namespace gr::gpuradar::design
