// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_multipliers.h"

#include <boost/random/normal_distribution.hpp>

#include <algorithm>
#include <numeric>
#include <random>

// Counts false alarms by filtering white noise and running CFAR as it is defined.
namespace gr::gpuradar::trials {

inline real_taps hamming(int length)
{
    real_taps window(length);
    for (int n = 0; n < length; ++n)
        window[n] = 0.54 - 0.46 * std::cos(2 * M_PI * n / (length - 1));
    return window;
}

//! A map behind a Hamming-weighted LFM and, if it has rows, a canceller and a Hamming FFT.
inline layout weighted_map(int rows, int cells, int chirp, double oversampling,
                           const real_taps& canceller = {1.0})
{
    layout map = layout::pulses(1e9, 1e3, rows, cells).as_map();
    const real_taps window = hamming(chirp);
    for (int m = 0; m < chirp; ++m) {
        const double t = m - (chirp - 1) / 2.0;
        map.range.filter.push_back(std::polar(window[m], M_PI * t * t / chirp / oversampling));
    }
    if (rows > 1) {
        map.doppler.canceller = canceller;
        map.doppler.window = hamming(rows + 1 - static_cast<int>(canceller.size()));
    }
    return map;
}

//! Rows of complex noise behind the map's canceller and FFT, before compression.
inline std::vector<complex_taps> doppler_filtered_noise(const layout& map, std::mt19937_64& random)
{
    const real_taps& canceller = map.doppler.canceller;
    const real_taps window = map.rows > 1 ? map.doppler.window : real_taps{1.0};
    const size_t samples = map.cells + map.range.filter.size() - 1;
    boost::random::normal_distribution<double> normal;
    std::vector<complex_taps> pulses(window.size() + canceller.size() - 1, complex_taps(samples));
    for (complex_taps& pulse : pulses)
        for (auto& sample : pulse)
            sample = {normal(random), normal(random)};

    std::vector<complex_taps> rows(map.rows, complex_taps(samples));
    complex_taps cancelled(samples);
    for (size_t n = 0; n < window.size(); ++n) {
        cancelled.assign(samples, 0.0);
        for (size_t i = 0; i < canceller.size(); ++i)
            for (size_t k = 0; k < samples; ++k)
                cancelled[k] += canceller[i] * pulses[n + i][k];
        for (int row = 0; row < map.rows; ++row) {
            const int bin = map.doppler.first_bin + row;
            const auto weight = std::polar(window[n], -2 * M_PI * bin * n / map.doppler.bins);
            for (size_t k = 0; k < samples; ++k)
                rows[row][k] += weight * cancelled[k];
        }
    }
    return rows;
}

inline std::vector<real_taps> noise_powers(const layout& map, const std::vector<float>& row_gain,
                                           std::mt19937_64& random)
{
    const std::vector<complex_taps> rows = doppler_filtered_noise(map, random);
    std::vector<real_taps> power(map.rows, real_taps(map.cells));
    for (int row = 0; row < map.rows; ++row)
        for (int cell = 0; cell < map.cells; ++cell) {
            std::complex<double> sum = 0.0;
            for (size_t m = 0; m < map.range.filter.size(); ++m)
                sum += rows[row][cell + m] * std::conj(map.range.filter[m]);
            power[row][cell] = std::norm(sum) / row_gain[row];
        }
    return power;
}

inline double noise_estimate(const std::vector<real_taps>& power, const design::cfar_window& window,
                             int row, int cell, real_taps& training)
{
    const int rows = static_cast<int>(power.size());
    const int last = std::min(cell + window.range_reach(), static_cast<int>(power[0].size()) - 1);
    double sums[3] = {}; // nearer, own range, farther
    double counts[3] = {};
    training.clear();
    for (int step = -window.doppler_reach(); step <= window.doppler_reach(); ++step) {
        const real_taps& line = power[(row + step + rows) % rows];
        for (int other = std::max(cell - window.range_reach(), 0); other <= last; ++other) {
            if (std::abs(other - cell) <= window.guard_range &&
                std::abs(step) <= window.guard_doppler)
                continue;
            const int side = (other >= cell) + (other > cell);
            sums[side] += line[other];
            counts[side] += 1;
            training.push_back(line[other]);
        }
    }
    if (window.kind == design::cfar_kind::ca)
        return (sums[0] + sums[1] + sums[2]) / training.size();
    // An empty half's mean is NaN, which these leave out.
    if (window.kind == design::cfar_kind::go)
        return std::fmax(sums[0] / counts[0], sums[2] / counts[2]);
    if (window.kind == design::cfar_kind::so)
        return std::fmin(sums[0] / counts[0], sums[2] / counts[2]);
    const auto ranked =
        training.begin() + (std::lround(std::ceil(window.os_rank * training.size())) - 1);
    std::nth_element(training.begin(), ranked, training.end());
    return *ranked;
}

struct counted_rate {
    double ratio;     //!< to the design rate
    double deviation; //!< that chance gives the ratio, with alarms in the clusters that were seen
};

//! Counts in enough whole maps to expect \p alarms false alarms.
inline counted_rate counted_over_design(const layout& map, const design::cfar_window& window,
                                        double pfa, double alarms, bool exact = true)
{
    const design::cfar_multipliers solved = design::solve_cfar(map, window, pfa, exact);
    std::mt19937_64 random(1);
    real_taps training;
    const double each = pfa * map.rows * map.cells;
    const auto maps = static_cast<int>(std::ceil(alarms / each));
    double counted = 0.0;
    double squares = 0.0;
    for (int made = 0; made < maps; ++made) {
        const std::vector<real_taps> power = noise_powers(map, solved.row_gain, random);
        double found = 0.0;
        for (int row = 0; row < map.rows; ++row)
            for (int cell = 0; cell < map.cells; ++cell)
                found +=
                    power[row][cell] >
                    solved.multiplier[row * solved.clippings + window.clipping(cell, map.cells)] *
                        noise_estimate(power, window, row, cell, training);
        counted += found;
        squares += found * found;
    }
    const double clustering = squares / counted - counted / maps; // variance over mean
    return {counted / (maps * each), std::sqrt(clustering / (maps * each))};
}

} // namespace gr::gpuradar::trials
