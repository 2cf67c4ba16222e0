// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/noise_model.h"
#include "dsp/windows.h"
#include "scene_bench.h"
#include "stages/doppler/bank.h"
#include "stages/plots/plot_finder.h"

#include <boost/test/unit_test.hpp>

using namespace gr::gpuradar;
using namespace gr::gpuradar::test;

namespace {

using power_map = std::vector<real_taps>;

constexpr int bins = 32;
constexpr double bin_mps = -5000.0 / bins * 0.05;
constexpr double multiplier = 20; // noise crosses it once in 5e8 cells

doppler_filters fft_filters(int canceller_pulses)
{
    return {design::canceller(canceller_pulses),
            bins,
            design::window("hamming", bins + 1 - canceller_pulses, 35),
            {},
            -bins / 2};
}

power_map doppler_map(const rows& profiles, const doppler_filters& filters)
{
    const size_t pulses = profiles.size() + 1 - filters.canceller.size();
    power_map powers;
    for (int row = 0; row < bins; ++row) {
        complex_taps sums(profiles[0].size());
        for (size_t n = 0; n < pulses; ++n) {
            const auto weight =
                filters.bank.empty()
                    ? filters.window[n] * design::phasor((0.5 - 1.0 * row / bins) * n)
                    : filters.bank[row * pulses + n];
            for (size_t i = 0; i < filters.canceller.size(); ++i)
                for (size_t cell = 0; cell < sums.size(); ++cell)
                    sums[cell] += weight * filters.canceller[i] * profiles[n + i][cell];
        }
        real_taps& line = powers.emplace_back();
        for (const auto& sum : sums)
            line.push_back(std::norm(sum));
    }
    return powers;
}

detection record(const power_map& powers, int row, int cell, double noise)
{
    const auto at = [&](int r, int c) {
        const bool inside = c >= 0 && c < static_cast<int>(powers[0].size());
        return inside ? static_cast<float>(powers[(r + bins) % bins][c]) : -1.0F;
    };
    return {0,
            detector_kind::cfar,
            row - bins / 2,
            cell,
            at(row, cell),
            static_cast<float>(noise),
            static_cast<float>(multiplier * noise),
            {at(row, cell - 1), at(row, cell + 1), at(row - 1, cell), at(row + 1, cell)},
            {}};
}

// A radar whose thresholds know the noise, so that every sidelobe over them is detected.
struct radar {
    layout input = layout::pulses(10e6, 5000, bins, 256, 1, speed_of_light / 0.1);
    waveform pulse = waveform::lfm(4e-6, 8e6);
    layout map = input.as_map();
    scene shown;
    int slow_bins = 2; // the clutter map's reach, if the layout has one

    radar()
    {
        map.range.replica = pulse.samples(10e6);
        map.range.filter = design::matched_filter(map.range.replica, "hamming", 35);
        map.doppler = fft_filters(1);
    }

    //! Adds a target that is at \p cell in the middle of the CPI.
    void add(double cell, double bin, double snr_db)
    {
        const double rate = bin * bin_mps;
        cell -= pulse.ddc_lag(10e6, shown.decimation) * 10e6; // the map's axis doesn't allow for it
        shown.targets.push_back(
            target_at(cell * cell_m - rate * input.time_s(1) / 2, rate, snr_db));
    }

    rows profiles() const
    {
        rows windows = render(input, pulse, shown)[0];
        if (shown.decimation > 1)
            windows = down_convert(windows, input, shown, 8e6, 0);
        if (!shown.fmcw)
            return test::compress(windows, map.range.filter);
        for (complex_taps& row : windows) {
            for (size_t n = 0; n < row.size(); ++n)
                row[n] *= map.range.fft_window[n];
            row = design::spectrum(row, row.size());
            row.resize(map.cells);
            for (auto& cell : row)
                cell = std::conj(cell);
        }
        return windows;
    }

    std::vector<detection> detect() const
    {
        const rows compressed = profiles();
        const bool two_maps = map.clutter_map_doppler.bins > 0;
        const power_map main = doppler_map(compressed, map.doppler);
        const power_map slow = two_maps ? doppler_map(compressed, map.clutter_map_doppler) : main;
        std::vector<detection> found;
        for (int row = 0, bin = -bins / 2; row < bins; ++row, ++bin) {
            const double gain = design::doppler_covariance(map.doppler, bin, bin).real();
            for (size_t cell = 0; cell < main[0].size(); ++cell) {
                detection one = record(slow, row, cell, noise_power);
                one.detector = detector_kind::clutter_map;
                if (std::abs(bin) == slow_bins)
                    one.neighbours[bin < 0 ? 2 : 3] = -1;
                if (!two_maps || std::abs(bin) > slow_bins || one.power <= one.threshold)
                    one = record(main, row, cell, noise_power * gain);
                if (one.power > one.threshold)
                    found.push_back(one);
            }
        }
        return found;
    }

    std::vector<plot> plots(bool reject_sidelobes = true) const
    {
        const std::vector<detection> found = detect();
        return plot_finder(map, 3, reject_sidelobes).find(found.data(), found.size());
    }

    //! Sweeps one target from \p first_bin to \p last_bin and across a cell.
    void expect_one_plot(double snr_db, double first_bin, double last_bin, double bin_error = 0.1)
    {
        constexpr int trials = 21;
        for (int trial = 0; trial < trials; ++trial) {
            const double bin = first_bin + (last_bin - first_bin) * trial / (trials - 1);
            const double cell = 80 + 0.37 * trial;
            shown.targets.clear();
            shown.seed = trial;
            add(cell, bin, snr_db);
            const std::vector<plot> found = plots();
            BOOST_TEST_CONTEXT("bin " << bin << ", cell " << cell)
            {
                BOOST_TEST(found.size() == 1);
                BOOST_TEST(std::abs(found.at(0).range_cell - cell) < 0.2);
                BOOST_TEST(std::abs(std::remainder(found.at(0).doppler_bin - bin, bins)) <
                           bin_error);
            }
        }
    }
};

std::vector<plot> plots_of_row(const std::vector<float>& powers, double resolve_db)
{
    std::vector<detection> row;
    for (const float power : powers)
        row.push_back({0, {}, 0, static_cast<int>(row.size()), power, 1, 10, {-1, -1, -1, -1}, {}});
    const layout map = layout::pulses(10e6, 5000, bins, 256).as_map();
    return plot_finder(map, resolve_db, true).find(row.data(), row.size());
}

} // namespace

BOOST_AUTO_TEST_SUITE(plot_extraction)

BOOST_AUTO_TEST_CASE(touching_peaks_stay_two_only_with_a_deep_enough_dip)
{
    BOOST_TEST(plots_of_row({20, 400, 45, 100, 20}, 3).size() == 2);
    BOOST_TEST(plots_of_row({20, 400, 55, 100, 20}, 3).at(0).cells == 5);
    BOOST_TEST(plots_of_row({50, 50, 50, 50}, 0).size() == 1);
    BOOST_TEST(plots_of_row({}, 3).empty());
    BOOST_CHECK_THROW(plots_of_row({}, -1), std::invalid_argument);
}

BOOST_FIXTURE_TEST_CASE(a_plot_has_its_peaks_values_and_the_layouts_units, radar)
{
    const std::vector<detection> cells{
        {0, {}, 4, 90, 100, 1, 20, {9, 9, 9, 9}, {}},
        {1, {}, -2, 50, 1000, 10, 200, {9, 9, 9, 9}, {{1, 2}, {3, 4}}},
        {1, {}, 4, 10, 100, 1, 20, {9, 9, 9, 9}, {}}};
    map.range = {}; // or a chirp's Doppler would move the ranges
    const std::vector<plot> found = plot_finder(map, 3, true).find(cells.data(), cells.size());
    BOOST_REQUIRE(found.size() == 3);
    const plot& last = found[2];
    BOOST_TEST((found[1].range_cell == 10 && last.channel == 1 && last.ratios[1][0] == 3));
    BOOST_TEST(std::abs(last.range_m - 50 * cell_m) < 1e-9);
    BOOST_TEST(std::abs(last.range_rate_mps + 2 * bin_mps) < 1e-9);
    BOOST_TEST(std::abs(last.snr_db - 20) < 1e-5);
    BOOST_TEST(std::isnan(last.azimuth_deg));
}

BOOST_FIXTURE_TEST_CASE(interpolation_is_within_a_twentieth_of_a_cell_at_30_db, radar)
{
    constexpr int trials = 60;
    double range_error = 0, doppler_error = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const double cell = 60 + 0.137 * trial, bin = -15 + 0.491 * trial;
        shown.targets.clear();
        shown.seed = trial;
        add(cell, bin, 30);
        const plot found = plots().at(0);
        range_error += std::pow(found.range_cell - cell, 2) / trials;
        doppler_error += std::pow(found.doppler_bin - bin, 2) / trials;
    }
    BOOST_TEST_MESSAGE("rms " << std::sqrt(range_error) << ", " << std::sqrt(doppler_error));
    BOOST_TEST(std::sqrt(range_error) < 0.05);
    BOOST_TEST(std::sqrt(doppler_error) < 0.05);
}

BOOST_FIXTURE_TEST_CASE(a_target_on_the_doppler_wrap_is_one_plot, radar)
{
    add(100, 15.6, 35);
    BOOST_TEST(plots(false).size() == 1);
    BOOST_TEST(std::abs(plots(false).at(0).doppler_bin - 15.6) < 0.1);
}

BOOST_FIXTURE_TEST_CASE(an_80_db_target_is_one_plot, radar)
{
    expect_one_plot(80, -15.9, 15.7);
    BOOST_TEST(plots(false).size() > 3);
    map.doppler = fft_filters(3);
    expect_one_plot(80, 1.1, 16);
}

BOOST_FIXTURE_TEST_CASE(an_80_db_target_is_one_plot_behind_a_ddc, radar)
{
    input = layout::pulses(40e6, 5000, bins, 768, 1, input.carrier_frequency, 0, "float32");
    shown.if_frequency = 70e6;
    shown.decimation = map.range.decimation = 4;
    map.range.ddc = design::ddc_low_pass(40e6, 70e6, 4, 8e6, true);
    expect_one_plot(80, -15.9, 15.7);
}

BOOST_FIXTURE_TEST_CASE(an_80_db_target_is_one_plot_with_a_code_and_a_fir_bank, radar)
{
    pulse = waveform::barker(2.6e-6);
    map.range.replica = pulse.samples(10e6);
    map.range.filter = design::matched_filter(map.range.replica, "rect", 35);
    map.doppler.window.clear();
    map.doppler.bank = design::doppler_bank(bins, bins, 0.005, 50, 35, {1.0});
    expect_one_plot(80, 3.1, 16);
}

BOOST_FIXTURE_TEST_CASE(an_80_db_target_is_one_plot_in_fmcw, radar)
{
    pulse = waveform::lfm(25.6e-6, 10e6);
    shown.fmcw = true;
    map.range = {};
    map.range.fft_window = design::window("hamming", 256, 35);
    expect_one_plot(80, -15.9, 15.7);
    input.type = sample_type::float32;
    map.cells = 128;
    expect_one_plot(80, -15.9, 15.7);
}

BOOST_FIXTURE_TEST_CASE(weaker_targets_above_the_sidelobes_stay, radar)
{
    add(100.3, 5.4, 80);
    add(100.3, -6, 55); // in its Doppler sidelobes
    add(115, 5.4, 60);  // in its range sidelobes
    add(80, -10, 25);   // in both
    add(200, 5.4, 22);  // clear of them
    BOOST_TEST(plots().size() == 5);
}

BOOST_FIXTURE_TEST_CASE(two_resolved_targets_stay_two, radar)
{
    add(100, 5, 40);
    add(104, 5, 37);
    add(100, 9, 37);
    BOOST_TEST(plots().size() == 3);
}

BOOST_FIXTURE_TEST_CASE(a_target_in_both_maps_is_one_plot, radar)
{
    map.doppler = fft_filters(3);
    map.clutter_map_doppler = fft_filters(1);
    expect_one_plot(40, -4.1, 4.3, 0.15);
    expect_one_plot(80, -4.1, 4.3);
    expect_one_plot(80, 4.5, 16);
}

BOOST_FIXTURE_TEST_CASE(a_slow_and_a_fast_target_at_one_range_stay_two, radar)
{
    map.doppler = fft_filters(3);
    map.clutter_map_doppler = fft_filters(1);
    add(100, 0.2, 30);
    add(100, 4, 45);
    const std::vector<plot> found = plots();
    BOOST_REQUIRE(found.size() == 2);
    BOOST_TEST((found[0].detector != found[1].detector));
}

BOOST_FIXTURE_TEST_CASE(a_map_that_is_all_detections_loses_no_cell, radar)
{
    map.cells = 1 << 15;
    std::vector<detection> cells;
    for (int bin = -bins / 2; bin < bins / 2; ++bin)
        for (int cell = 0; cell < map.cells; ++cell) {
            const auto power =
                static_cast<float>(bin % 2 == 0 && cell % 2 == 0 ? 10 + cell % 1009 : 2);
            cells.push_back({0, {}, bin, cell, power, 1, 1, {1, 1, 1, 1}, {}});
        }
    plot_finder finder(map, 3, false);
    size_t counted = 0;
    for (const plot& one : finder.find(cells.data(), cells.size()))
        counted += one.cells;
    BOOST_TEST(counted == cells.size());
    BOOST_TEST(plot_finder(map, 3, true).find(cells.data(), cells.size()).size() > 1000);
}

BOOST_AUTO_TEST_SUITE_END()
