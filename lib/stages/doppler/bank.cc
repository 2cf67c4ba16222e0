// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/doppler/bank.h"

#include "core/checks.h"
#include "dsp/fourier.h"
#include "dsp/windows.h"

#include <Eigen/Cholesky>

namespace gr::gpuradar::design {

namespace {

// A notch that is too narrow loses far more than one that is too wide.
constexpr double width_margin = 1.25;

// Of clutter and unit noise, behind the canceller.
Eigen::MatrixXd interference_covariance(int pulses, double width, double clutter_to_noise,
                                        const real_taps& canceller)
{
    const real_taps spread = cascade(canceller, real_taps(canceller.rbegin(), canceller.rend()));
    const int reach = static_cast<int>(canceller.size()) - 1;
    Eigen::MatrixXd covariance(pulses, pulses);
    for (int lag = 0; lag < pulses; ++lag) {
        double sum = lag <= reach ? spread[reach + lag] : 0.0;
        for (int shift = -reach; shift <= reach; ++shift)
            sum += spread[reach + shift] * clutter_to_noise *
                   std::exp(-std::pow(two_pi * width * (lag + shift), 2) / 2);
        covariance.diagonal(lag).setConstant(sum);
        covariance.diagonal(-lag).setConstant(sum);
    }
    return covariance;
}

// The real and imaginary parts of a tapered tone behind the canceller. The taper spans the pulses
// before the canceller, so that it is the two together that have its sidelobes.
Eigen::MatrixXd steering(const real_taps& taper, double frequency, const real_taps& canceller)
{
    Eigen::MatrixXd parts(taper.size() - canceller.size() + 1, 2);
    for (int n = 0; n < parts.rows(); ++n) {
        std::complex<double> sum;
        for (size_t i = 0; i < canceller.size(); ++i)
            sum += canceller[i] * taper[n + i] * phasor(frequency * (n + i));
        parts.row(n) << sum.real(), sum.imag();
    }
    if (parts.isZero(1e-14)) // the canceller's null: any filter does as well as another
        parts.col(0).setOnes();
    return parts;
}

} // namespace

real_taps canceller(int pulses)
{
    check_range("pulses", pulses, 1, limits::canceller_pulses);
    real_taps taps{1.0};
    for (int stage = 1; stage < pulses; ++stage)
        taps = cascade(taps, {1.0, -1.0});
    return taps;
}

real_taps cascade(const real_taps& first, const real_taps& second)
{
    real_taps both(check_taps("taps", first).size() + check_taps("taps", second).size() - 1);
    for (size_t i = 0; i < first.size(); ++i)
        for (size_t k = 0; k < second.size(); ++k)
            both[i + k] += first[i] * second[k];
    return both;
}

complex_taps doppler_bank(int pulses, int bins, double clutter_width, double clutter_to_noise_db,
                          double sidelobe_db, const real_taps& canceller)
{
    check_range("pulses_per_cpi, for a designed FIR bank,", pulses, 1, limits::fir_bank);
    check_range("bins, for a designed FIR bank,", bins, 1, limits::fir_bank);
    check_range("clutter_width, as a fraction of the prf,", clutter_width, 0.0, 0.5);
    check_range("clutter_to_noise_db", clutter_to_noise_db, -100, 120);
    const real_taps taps = with_unit_energy(check_taps("taps", canceller));

    const real_taps taper =
        window("chebyshev", pulses + static_cast<int>(taps.size()) - 1, sidelobe_db);
    const Eigen::LDLT<Eigen::MatrixXd> interference(interference_covariance(
        pulses, width_margin * clutter_width, std::pow(10.0, clutter_to_noise_db / 10), taps));
    // Solved together, since a large factor doesn't stay in the cache from one bin to the next.
    Eigen::MatrixXd tones(pulses, 2 * bins);
    for (int row = 0; row < bins; ++row) {
        const int bin = row - bins / 2;
        tones.middleCols(Eigen::Index{2} * row, 2) =
            steering(taper, static_cast<double>(bin) / bins, taps);
    }
    tones = interference.solve(tones);
    complex_taps bank;
    for (int row = 0; row < bins; ++row) {
        const Eigen::MatrixXd weights = tones.middleCols(Eigen::Index{2} * row, 2).normalized();
        for (int n = 0; n < pulses; ++n)
            bank.emplace_back(weights(n, 0), -weights(n, 1));
    }
    return bank;
}

} // namespace gr::gpuradar::design
