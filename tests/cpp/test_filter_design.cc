// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/fourier.h"
#include "dsp/windows.h"
#include "pipeline/fixed_beams.h"
#include "stages/compression/filters.h"
#include "stages/ddc/filters.h"
#include "stages/doppler/bank.h"

#include <gnuradio/gpuradar/waveform.h>

#include <boost/test/unit_test.hpp>

using namespace gr::gpuradar;
using namespace gr::gpuradar::design;

namespace {

template <typename T>
double gain_db(const std::vector<T>& taps, double frequency)
{
    std::complex<double> sum;
    for (size_t n = 0; n < taps.size(); ++n)
        sum += taps[n] * phasor(frequency * n);
    return 10 * std::log10(std::norm(sum));
}

double worst_gain_db(const real_taps& taps, double from, double to)
{
    double worst = -1000;
    for (int point = 0; point <= 1000; ++point)
        worst = std::max(worst, gain_db(taps, from + (to - from) * point / 1000));
    return worst;
}

struct compressed {
    double loss_db;
    double sidelobe_db;
};

compressed compress(const complex_taps& replica, const complex_taps& filter, int main_lobe)
{
    const int taps = filter.size();
    const int length = replica.size();
    double peak = 0;
    double sidelobe = 0;
    for (int shift = 1 - length; shift < taps; ++shift) {
        std::complex<double> sum;
        for (int m = std::max(0, -shift); m < std::min(length, taps - shift); ++m)
            sum += replica[m] * std::conj(filter[m + shift]);
        const int lag = std::abs(shift - (taps - length) / 2);
        if (lag == 0)
            peak = std::norm(sum);
        if (lag >= main_lobe)
            sidelobe = std::max(sidelobe, std::norm(sum));
    }
    return {10 * std::log10(energy(replica) / peak), 10 * std::log10(sidelobe / peak)};
}

} // namespace

BOOST_AUTO_TEST_SUITE(filter_design)

BOOST_AUTO_TEST_CASE(windows_have_unit_energy_and_symmetry_at_every_length)
{
    for (const char* name : {"rect", "Hamming", "blackman_harris", "kaiser", "taylor", "chebyshev"})
        for (const int length : {1, 2, 3, 16, 10007}) {
            const real_taps weights = window(name, length, 40);
            BOOST_TEST(std::abs(energy(weights) - 1) < 1e-12);
            BOOST_TEST(std::abs(weights.front() - weights.back()) < 1e-12);
        }
}

BOOST_AUTO_TEST_CASE(windows_with_a_level_reach_it)
{
    for (const char* name : {"kaiser", "taylor", "chebyshev"}) {
        const real_taps weights = window(name, 128, 35);
        const double level = worst_gain_db(weights, 1.9 / 128, 0.5) - gain_db(weights, 0);
        BOOST_TEST(std::abs(level + 35) < 0.6, name << " reaches " << level);
    }
}

BOOST_AUTO_TEST_CASE(unknown_and_all_zero_windows_are_refused)
{
    BOOST_CHECK_THROW(window("hann", 2, 35), std::invalid_argument);
    BOOST_CHECK_THROW(window("haming", 8, 35), std::invalid_argument);
    BOOST_CHECK_THROW(window("taylor", 8, -35), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(barker_13_with_three_times_the_taps_has_38_db_sidelobes)
{
    for (const int per_chip : {1, 2, 4, 10}) {
        const complex_taps code = waveform::barker(13).samples(per_chip);
        const auto got = compress(code, mismatched_filter(code, 39 * per_chip, per_chip), per_chip);
        BOOST_TEST(got.sidelobe_db < -38);
        BOOST_TEST(got.loss_db < 0.25);
    }
}

BOOST_AUTO_TEST_CASE(a_mismatched_filter_beats_hamming_on_an_oversampled_chirp)
{
    const complex_taps chirp = waveform::lfm(8.5e-6, 8e6).samples(10e6);
    const auto got = compress(chirp, mismatched_filter(chirp, 255, 3), 3);
    const auto hamming = compress(chirp, matched_filter(chirp, "hamming", 35), 3);
    BOOST_TEST(got.sidelobe_db < hamming.sidelobe_db - 10);
    BOOST_TEST(got.loss_db < 2);
}

BOOST_AUTO_TEST_CASE(nlfm_has_low_sidelobes_without_a_window)
{
    const complex_taps chirp = waveform::nlfm(100e-6, 8e6, 35).samples(10e6);
    BOOST_TEST(compress(chirp, matched_filter(chirp, "rect", 35), 2).sidelobe_db < -33);
}

BOOST_AUTO_TEST_CASE(the_ddc_filter_passes_the_band_and_stops_aliases)
{
    const real_taps taps = ddc_low_pass(40e6, 70e6, 4, 8e6, true);
    BOOST_TEST(taps.size() % 2 == 1);
    BOOST_TEST(taps.size() < 100);
    BOOST_TEST(std::abs(gain_db(taps, 0)) < 1e-9);
    BOOST_TEST(std::abs(gain_db(taps, 0.1)) < 0.02);
    BOOST_TEST(worst_gain_db(taps, 0.15, 0.5) < -73.5);
}

BOOST_AUTO_TEST_CASE(the_ddc_filter_stops_an_image_that_is_nearer_than_the_alias)
{
    BOOST_TEST(worst_gain_db(ddc_low_pass(40e6, 3e6, 2, 2e6, true), 0.125, 0.5) < -73.5);
}

BOOST_AUTO_TEST_CASE(a_band_that_fills_the_output_is_narrowed)
{
    const real_taps taps = ddc_low_pass(40e6, 10e6, 4, 10e6, true);
    BOOST_TEST(worst_gain_db(taps, 0.125, 0.5) < -73.5);
    BOOST_TEST(std::abs(gain_db(taps, 0.1)) < 0.02);
}

BOOST_AUTO_TEST_CASE(with_nothing_to_reject_the_ddc_has_one_tap)
{
    BOOST_TEST(ddc_low_pass(40e6, 5e6, 1, 8e6, false) == real_taps{1.0});
}

BOOST_AUTO_TEST_CASE(a_band_that_overlaps_its_image_or_alias_is_refused)
{
    BOOST_CHECK_THROW(ddc_low_pass(40e6, 19e6, 4, 8e6, true), std::invalid_argument);
    BOOST_CHECK_THROW(ddc_low_pass(40e6, 0, 4, 0, true), std::invalid_argument);
    BOOST_CHECK_THROW(ddc_low_pass(40e6, 10e6, 8, 8e6, false), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(cancellers_are_binomial)
{
    BOOST_TEST(canceller(3) == (real_taps{1, -2, 1}));
    BOOST_TEST(cascade(canceller(2), canceller(3)) == (real_taps{1, -3, 3, -1}));
}

BOOST_AUTO_TEST_CASE(a_doppler_filter_passes_its_bin_and_notches_clutter)
{
    for (const int order : {1, 3}) {
        const real_taps mti = canceller(order);
        const int pulses = 33 - order;
        const complex_taps bank = doppler_bank(pulses, 32, 0.005, 60, 35, mti);
        const complex_taps row(bank.begin() + 24 * pulses, bank.begin() + 25 * pulses);
        const auto both_db = [&](double at) { return gain_db(row, at) + gain_db(mti, at); };
        BOOST_TEST(std::abs(energy(row) - 1) < 1e-12);
        BOOST_TEST(gain_db(row, 0.25) > 10 * std::log10(pulses) - 1.5);
        BOOST_TEST(both_db(0.005) < both_db(0.25) - 70);
        BOOST_TEST(both_db(-0.25) < both_db(0.25) - 30);
    }
}

BOOST_AUTO_TEST_CASE(a_beam_has_full_gain_towards_its_angle)
{
    const auto pulses =
        gr::gpuradar::layout::pulses(1e6, 1e3, 1, 1, 8, gr::gpuradar::speed_of_light);
    const complex_taps beam =
        gr::gpuradar::fixed_beams(pulses, 0.5, {0, 30}, "rect", 35, {}).weights.at(1);
    BOOST_TEST(std::abs(gain_db(beam, -0.25) - 10 * std::log10(8)) < 1e-9);
}

BOOST_AUTO_TEST_SUITE_END()
