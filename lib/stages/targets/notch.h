// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/fourier.h"

#include <gnuradio/gpuradar/layout.h>

#include <algorithm>

namespace gr::gpuradar::targets {

//! The share of the PRF, on each side of zero Doppler, in which an object may be missed: behind a
//! FIR bank, where its best filter has lost 5 dB, and else where clutter's main lobe lies.
inline double notch_of(const layout& maps)
{
    constexpr int steps = 8, most_cells = 16, nearest_rows = 3;
    constexpr double lost = 0.316;
    const doppler_filters& filters = maps.doppler;
    const double cell = 1.0 / std::clamp(filters.bins, 1, maps.pulses_per_cpi);
    if (filters.bank.empty())
        return std::min(1.5 * cell, 0.25);
    const size_t pulses = filters.bank.size() / filters.bins;
    const auto gain = [&](double frequency) {
        const int middle =
            static_cast<int>(std::lround(frequency * filters.bins)) + filters.bins / 2;
        double best = 0.0;
        for (int row = middle - nearest_rows; row <= middle + nearest_rows; ++row) {
            const auto* weights =
                &filters.bank[(row + nearest_rows * filters.bins) % filters.bins * pulses];
            std::complex<double> sum;
            double noise = 1e-300;
            for (size_t n = 0; n < pulses; ++n) {
                sum += weights[n] * design::phasor(frequency * static_cast<double>(n));
                noise += std::norm(weights[n]);
            }
            best = std::max(best, std::norm(sum) / noise);
        }
        return best;
    };
    const double clear = gain(0.5);
    int step = steps;
    while (step < steps * most_cells && step * cell / steps < 0.25 &&
           gain(step * cell / steps) < lost * clear)
        ++step;
    return step * cell / steps;
}

} // namespace gr::gpuradar::targets
