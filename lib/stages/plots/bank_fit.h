// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/plots/doppler_response.h"
#include "stages/plots/peak.h"

#include <array>

namespace gr::gpuradar::plots {

//! A sample of the Doppler frequencies that a peak may have, as points of a doppler_response.
using likely_tones = std::array<int, 8>;

/*!
 * Finds a target's Doppler behind a FIR bank, as the tone whose response best fits the bins around
 * its peak. Interpolation won't do: filters lean away from the clutter notch, and near it a target
 * can be strongest in a filter that is tuned to the other side.
 */
class bank_fit
{
public:
    struct result {
        double bin; //!< from 0 to the number of bins; NaN if a distant Doppler fits as well
        likely_tones tones;
    };

    //! \p bank must outlive this. \p pulses is the CPI's.
    bank_fit(const doppler_response& bank, int pulses);

    result operator()(const peak& top, float noise);

private:
    //! One bin's amplitude.
    struct reading {
        int bin;
        double amplitude;
        double weight; // 1 / variance
    };
    //! The best tone from one point to the next.
    struct trial {
        double point;
        double misfit;    // χ²
        double sharpness; // what χ² would gain a whole point away
        double chance;
    };

    void read(const peak& top, float noise);
    trial try_from(int point) const;

    const doppler_response& d_bank;
    double d_resolution;                    // in points
    std::vector<std::vector<int>> d_points; // those that may peak in or beside each row
    std::vector<reading> d_readings;        // the peak's and its neighbours' come first
    size_t d_fitted = 0;                    // how many those are
    std::vector<trial> d_trials;
};

} // namespace gr::gpuradar::plots
