// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <cstdlib>

namespace gr::gpuradar::plots {

//! What one map's canceller and Doppler filters make of a steady target, and of noise.
class doppler_response
{
public:
    //! \p points, a power of two, is the number of Doppler frequencies that are tried.
    doppler_response(const doppler_filters& filters, int points);

    int bins() const { return d_bins; }
    int points() const { return d_points; }
    bool is_bank() const { return !d_bank.empty(); }
    //! False if there are too few filters to give a sign, or they all weigh just one pulse.
    bool tells_doppler() const { return d_tells_doppler; }

    //! The amplitude in \p bin of a tone at \p point / points() of the PRF.
    float bin_gain(int bin, int point) const { return gain(row_of(bin), point); }
    //! The power of the noise in \p bin, over that in a pulse.
    float noise_gain(int bin) const { return d_noise[row_of(bin)]; }

    //! The most that a target whose strongest bin here is \p peak puts in \p bin of \p other, which
    //! may be this map, as an amplitude over that of its strongest bin. The same for a copy of it
    //! that is \p moved by a share of the PRF.
    float leakage(int peak, const doppler_response& other, int bin, double moved = 0.0) const;

    //! Whether \p bin is so near zero that taking out the mean has bent a target's main lobe.
    bool is_bent(int bin) const { return std::abs(bin) <= d_bent_bins; }
    //! The Doppler bin, near that of \p peak, of the tone that best fits it and its neighbours.
    double fitted_bin(const detection& peak) const;

    //! The gain in power of the bin beside a target's own.
    float neighbour_gain() const;

    int row_of(int bin) const
    {
        const int row = bin + d_bins / 2;
        return row >= 0 && row < d_bins ? row : (row % d_bins + d_bins) % d_bins;
    }
    //! Of a bank: the gain of its best filter for each point.
    const std::vector<float>& best_gains() const { return d_best; }

private:
    struct tone {
        int point;
        float inverse_gain;
    };

    float gain(int row, int point) const;
    void keep_tones(int row, const std::vector<int>& points);
    void find_fft_tones();
    void find_bank_tones();

    int d_bins;
    int d_points;
    bool d_tells_doppler;
    int d_bent_bins = -1;
    complex_taps d_spectrum;                // the window's, over its sum, if the mean is taken out
    std::vector<float> d_noise;             // gain by row
    std::vector<int> d_centres;             // the point that each row is tuned to
    std::vector<float> d_canceller;         // gain by point
    std::vector<float> d_window;            // gain by points from a row's centre
    std::vector<float> d_bank;              // gain by row and point
    std::vector<float> d_best;              // gain by point
    std::vector<std::vector<tone>> d_tones; // the targets that can peak in each row
    mutable std::vector<float> d_leakages;  // by the peak's row and another; NaN until asked for
};

} // namespace gr::gpuradar::plots
