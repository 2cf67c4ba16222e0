// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::plots {

//! What one map's canceller and Doppler filters make of a steady target.
class doppler_response
{
public:
    //! \p points, a power of two, is the number of Doppler frequencies that are tried.
    doppler_response(const doppler_filters& filters, int points);

    //! The most that a target whose strongest bin here is \p peak puts in \p bin of \p other, which
    //! may be this map, as an amplitude over that of its strongest bin.
    float leakage(int peak, const doppler_response& other, int bin) const;

    //! The gain in power of the bin beside a target's own.
    float neighbour_gain() const;

    //! The true offset from \p bin of a target that a parabola puts at \p apparent. They differ in
    //! a FIR bank, whose filters lean away from its clutter notch.
    float true_offset(int bin, float apparent) const;

private:
    struct reading {
        float apparent;
        float error;
    };
    struct tone {
        int point;
        float inverse_gain;
    };

    int row_of(int bin) const { return ((bin + d_bins / 2) % d_bins + d_bins) % d_bins; }
    float gain(int row, int point) const;
    void keep_tones(int row, const std::vector<int>& points);
    void find_fft_tones();
    void find_bank_tones();
    void calibrate(int row, const std::vector<float>& best);

    int d_bins;
    int d_points;
    std::vector<int> d_centres;                   // the point that each row is tuned to
    std::vector<float> d_canceller;               // gain by point
    std::vector<float> d_window;                  // gain by points from a row's centre
    std::vector<float> d_bank;                    // gain by row and point
    std::vector<std::vector<reading>> d_readings; // of each row of a bank, ascending
    std::vector<std::vector<tone>> d_tones;       // the targets that can peak in each row
};

} // namespace gr::gpuradar::plots
