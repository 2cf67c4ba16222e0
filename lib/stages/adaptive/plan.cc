// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/adaptive/plan.h"

#include "core/checks.h"
#include "dsp/doppler_noise.h"
#include "dsp/fourier.h"
#include "dsp/tables.h"

#include <gnuradio/gpuradar/adaptive.h>

#include <Eigen/Dense>

namespace gr::gpuradar::engine {

namespace {

//! The turns from pulse 0 to pulse \p n by which neighbour \p bin differs from the middle one.
double bin_turns(const layout& maps, const snapshots& where, int bin, double n)
{
    const int rows = (bin - where.bins / 2) * where.bin_step;
    return n * rows / maps.doppler.bins;
}

//! The bins' weights that best find a tone in noise. They undo most of the window's loss, and keep
//! the noise's level. A FIR bank's filters are kept as they are.
Eigen::VectorXcd matched_bins(const layout& maps, const snapshots& where)
{
    const real_taps& window = maps.doppler.window;
    if (window.empty() || where.bins == 1)
        return Eigen::VectorXcd::Unit(where.bins, where.bins / 2);
    Eigen::MatrixXcd filters(where.bins, window.size());
    for (int bin = 0; bin < where.bins; ++bin)
        for (int n = 0; n < filters.cols(); ++n)
            filters(bin, n) = window[n] * design::phasor(-bin_turns(maps, where, bin, n));
    const Eigen::MatrixXcd noise = filters * filters.adjoint();
    const Eigen::VectorXcd best = noise.ldlt().solve(filters.rowwise().sum());
    return best * filters.row(where.bins / 2).norm() / (filters.adjoint() * best).norm();
}

//! A main antenna, which is most of a beam, may well be quieter than its auxiliaries.
real_taps broken_shares_of(const std::vector<complex_taps>& beams)
{
    real_taps shares(beams.front().size(), broken_share);
    for (const complex_taps& beam : beams) {
        const Eigen::Map<const Eigen::VectorXcd> weights(beam.data(), Eigen::Index(beam.size()));
        for (size_t element = 0; element < beam.size(); ++element)
            if (std::norm(beam[element]) > 0.9 * weights.squaredNorm())
                shares[element] = 0.0;
    }
    return shares;
}

} // namespace

snapshots snapshots_of(const layout& input, int doppler_bins)
{
    constexpr int enough = 4096, fewest_pulses = 8, shortest_echo = 16;
    require(input.share.whole_cells == 0, "adaptive weights are trained on a CPI's whole range, so "
                                          "lanes can't split it; split by CPI");
    snapshots where{input.channels, 1, 1, input.rows, 1, 1, 0, 0, 0, false, 0.0};
    where.cell_step = parts_of(input.cells, most_training_cells);
    where.cells = parts_of(input.cells, where.cell_step);
    const int echo = std::max(static_cast<int>(input.range.filter.size()), shortest_echo);
    where.echo_cells = std::min(parts_of(echo, where.cell_step), where.cells / 4);
    if (input.kind == stream_kind::map) {
        require(
            input.rows == input.doppler.bins,
            "STAP needs maps of all Doppler bins, each once, but these have {} rows for {} bins",
            input.rows, input.doppler.bins);
        where.problems = input.rows;
        where.bins = doppler_bins;
        const int pulses =
            input.pulses_per_cpi - static_cast<int>(input.doppler.canceller.size()) + 1;
        where.bin_step = std::max(input.rows / std::max(pulses, 1), 1); // past a zero-padded FFT's
        const int most = std::min(input.rows / where.bin_step, pulses);
        require(doppler_bins % 2 == 1 && doppler_bins >= 1 && doppler_bins <= most,
                "doppler_bins is {}, but must be odd, and at most {}", doppler_bins, most);
    } else {
        where.cancels = input.rows >= 4 && (input.rows - 2) * where.cells >= 2 * where.size();
        where.pulses = std::min(input.rows - (where.cancels ? 2 : 0),
                                std::max(fewest_pulses, parts_of(enough, where.cells)));
    }
    require(where.size() <= adaptive_weights::most_weights,
            "each beam would have {} adaptive weights, but may have at most {}; use fewer channels "
            "or doppler_bins",
            where.size(), adaptive_weights::most_weights);
    require(where.cells * where.pulses >= 2 * where.size(),
            "{} weights need at least {} snapshots to train on, but there are {}; use more range "
            "cells, or fewer channels or doppler_bins",
            where.size(), 2 * where.size(), where.cells * where.pulses);
    // Cancellers that share pulses double the variance of a cell's power.
    const bool overlap = where.cancels && input.rows - 2 < 3 * where.pulses;
    const double independent = where.size() * where.pulses / (overlap ? 2.0 : 1.0);
    where.outlier = std::max(1.3, 1 + 5 / std::sqrt(independent));
    return where;
}

real_taps combined_window(const layout& maps, const snapshots& where)
{
    const Eigen::VectorXcd weights = matched_bins(maps, where);
    real_taps window = maps.doppler.window;
    for (size_t n = 0; n < window.size(); ++n) {
        std::complex<double> sum;
        for (int bin = 0; bin < where.bins; ++bin)
            sum += std::conj(weights[bin]) *
                   design::phasor(-bin_turns(maps, where, bin, static_cast<double>(n)));
        window[n] *= sum.real();
    }
    return window;
}

weight_spec planned_weights(const layout& input, const std::vector<complex_taps>& beams,
                            double loading_db, int doppler_bins, int max_cpis)
{
    const snapshots where = snapshots_of(input, doppler_bins);
    weight_spec spec{input,
                     where,
                     beams,
                     {},
                     {},
                     {},
                     {},
                     broken_shares_of(beams),
                     std::pow(10.0, loading_db / 10),
                     max_cpis};
    const auto append = [&](complex_taps& to, const Eigen::VectorXcd& by_bin) {
        for (const complex_taps& beam : beams)
            for (int entry = 0; entry < where.size(); ++entry)
                to.push_back(by_bin[entry / where.elements] * beam[entry % where.elements]);
    };
    const Eigen::VectorXcd by_bin =
        spec.is_stap() ? matched_bins(input, where) : Eigen::VectorXcd::Ones(1);
    append(spec.quiescent, by_bin);

    design::doppler_noise noise(input.doppler);
    Eigen::MatrixXcd shape = Eigen::MatrixXcd::Ones(where.bins, where.bins);
    for (int problem = 0; problem < where.problems; ++problem) {
        const auto signed_bin = [&](int bin) {
            return input.doppler.first_bin + where.row(problem, 0, bin);
        };
        for (int i = 0; i < where.bins && spec.is_stap(); ++i)
            for (int j = 0; j < where.bins; ++j)
                shape(i, j) = noise.covariance(signed_bin(i), signed_bin(j));
        // A canceller's notch, or filters that repeat each other, may leave it all but singular.
        shape.diagonal().array() += 1e-9 * shape.trace().real() + 1e-30;
        const Eigen::MatrixXcd factor = shape.llt().matrixL();
        for (int i = 0; i < where.bins; ++i) {
            spec.noise_pivots.push_back(std::norm(factor(i, i)));
            for (int j = 0; j < where.bins; ++j)
                spec.noise_shape.push_back(shape(i, j));
        }
        append(spec.steering, shape * by_bin);
    }
    return spec;
}

} // namespace gr::gpuradar::engine
