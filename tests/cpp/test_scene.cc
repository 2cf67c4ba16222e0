// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/random.h"
#include "scene/stretches.h"
#include "scene_bench.h"

#include <boost/test/unit_test.hpp>

using namespace gr::gpuradar;
using namespace gr::gpuradar::test;
using design::phasor;

namespace {

constexpr double carrier = speed_of_light / 0.1;

waveform chirp() { return waveform::lfm(3.2e-6, 8e6); }
complex_taps matched() { return design::with_unit_energy(chirp().samples(10e6)); }

layout baseband(int pulses, int cells, int channels = 1)
{
    return layout::pulses(10e6, 5000, pulses, cells, channels, carrier);
}

// The range FFT, y = conj(FFT(x)), with its cells mirrored for a down-chirp.
rows beat_profiles(const rows& beats, bool down)
{
    rows profiles;
    for (const complex_taps& beat : beats) {
        const size_t size = beat.size();
        const complex_taps bins = design::spectrum(beat, size);
        complex_taps& cells = profiles.emplace_back();
        for (size_t k = 0; k < size; ++k)
            cells.push_back(std::conj(bins[down ? (size - k) % size : k]) / std::sqrt(size));
    }
    return profiles;
}

} // namespace

BOOST_AUTO_TEST_SUITE(simulated_scene)

BOOST_AUTO_TEST_CASE(noise_has_gaussian_tails)
{
    std::vector<float> values(1 << 23);
    simulation::random_stream(1, 0, simulation::random_use::noise, 0)
        .add_gaussian(values.data(), values.size(), 1);
    for (const double level : {-4.2, -3.0, -0.1, 1.0, 2.0, 3.7}) {
        const double expected = values.size() * std::erfc(std::abs(level) / M_SQRT2) / 2;
        double beyond = 0;
        for (const float value : values)
            beyond += value / level > 1;
        BOOST_TEST(std::abs(beyond - expected) < 4 * std::sqrt(expected));
    }
}

BOOST_AUTO_TEST_CASE(stretches_that_are_found_apart_join_into_the_whole_stream)
{
    using namespace simulation;
    std::vector<float> whole(1 << 21);
    random_stream(3, 7, random_use::noise, 0).add_gaussian(whole.data(), whole.size(), 1);

    const ziggurat gaussian;
    const xoshiro origin = xoshiro::seeded(3, 7, random_use::noise, 0);
    const std::vector<jump> jumps = stretch_jumps(whole.size());
    std::vector<float> joined;
    for (size_t index = 0; index < jumps.size(); ++index) {
        stretch found = find_stretch(origin, jumps.data(), index, gaussian);
        for (int n = 0; n < found.draws; ++n)
            joined.push_back(gaussian.draw(found.words));
    }
    BOOST_TEST_REQUIRE(joined.size() >= whole.size());
    BOOST_TEST(std::equal(whole.begin(), whole.end(), joined.begin()));
}

BOOST_AUTO_TEST_CASE(a_cpi_depends_on_the_seed_and_its_index_alone)
{
    scene shown;
    shown.clutters = {{}};
    shown.targets = {target_at(500, 10, 20)};
    shown.targets[0].swerling = 2;
    host_renderer renderer(baseband(4, 64), chirp(), shown, {});
    std::vector<float> first(512), other(512), again(512);
    renderer.render(5, {first.data()});
    renderer.render(6, {other.data()});
    renderer.render(5, {again.data()});
    BOOST_TEST((first == again && first != other));
    shown.seed = 2;
    host_renderer(baseband(4, 64), chirp(), shown, {}).render(5, {other.data()});
    BOOST_TEST((first != other));
}

BOOST_AUTO_TEST_CASE(so_does_one_of_several_prfs_with_spikes_sectors_and_rotors)
{
    const layout pulses = baseband(8, 128).in_turn({5000, 6000});
    scene shown = without_noise({target_at(900, 5, 40)}, {{}});
    shown.targets[0].rotor_rps = {30};
    shown.targets[0].blade_length_m = 1;
    shown.clutters[0].distribution = "k";
    shown.clutters[0].shape = 1;
    shown.clutters[0].max_range_m = 6e4;
    shown.clutters[0].azimuth_deg = {5, 50};
    shown.beamwidth_deg = 20;
    shown.moving_beam = true;
    const auto last_of = [&](std::initializer_list<uint64_t> cpis) {
        host_renderer renderer(pulses, chirp(), shown, antenna::rotating(300));
        std::vector<std::complex<float>> samples(size_t{8} * 128);
        for (const uint64_t cpi : cpis)
            renderer.render(cpi, {samples.data()});
        return samples;
    };
    BOOST_TEST((last_of({5}) == last_of({0, 1, 71, 4, 5})));
    BOOST_TEST((last_of({5}) != last_of({7})));
}

BOOST_AUTO_TEST_CASE(snr_range_and_doppler_are_the_same_through_every_receiver)
{
    for (const char* type : {"complex64", "float32", "int16", "complex_int16"})
        for (const int variant : {0, 1, 2}) {
            const layout pulses =
                layout::pulses(40e6, 4999, 16, 1024, 1, carrier, 2e-6, type, variant != 1, 0.5e-6);
            const double seconds = pulses.time_s(3) + pulses.time_s(1) / 2;
            // Its pulse lags the replica by 1.5 samples of 4, and so is centred on a cell.
            scene shown =
                without_noise({target_at((115 - 0.375) * cell_m + 30 * seconds, -30, 40)});
            scene empty;
            for (scene* each : {&shown, &empty}) {
                each->if_frequency = 70.1e6;
                each->decimation = 4;
                each->continuous_phase = variant != 2;
            }
            const auto receive = [&](const scene& seen) {
                const rows windows = render(pulses, chirp(), seen, 3)[0];
                return compress(down_convert(windows, pulses, seen, 8e6, 3), matched());
            };
            const rows echo = receive(shown);
            const auto level = [&](int cell) {
                return std::norm(integrate(echo, cell, 600 / 4999.0));
            };
            BOOST_TEST(std::abs(decibels(level(100) / mean_power(receive(empty))) - 40) < 0.3);
            BOOST_TEST(std::abs(decibels(level(99) / level(101))) < 0.2);
        }
}

BOOST_AUTO_TEST_CASE(a_fractional_delay_is_band_limited)
{
    const complex_taps row =
        render(baseband(1, 256), chirp(), without_noise({target_at(100.37 * cell_m, 0, 50)}))[0][0];
    const complex_taps got = design::spectrum(row, 256);
    const complex_taps sent = design::spectrum(matched(), 256);
    for (int k = -110; k <= 110; ++k) {
        const auto turn = phasor(-100.37 * (k / 256.0 + carrier / 10e6));
        BOOST_TEST(std::abs(got[k & 255] - sent[k & 255] * turn) < 2e-4);
    }
}

BOOST_AUTO_TEST_CASE(a_target_walks_and_returns_second_time_round)
{
    const double per_pulse = cell_m * 5000;
    const scene shown = without_noise({target_at((2000 + 20) * cell_m, per_pulse / 16, 50)});
    layout pulses = baseband(64, 128);
    pulses.carrier_frequency = 1e6;
    const rows profiles = compress(render(pulses, chirp(), shown)[0], matched());
    for (const int sent : {0, 16, 48})
        BOOST_TEST(std::abs(std::abs(profiles[sent + 1][20 + sent / 16]) - 1 / 8.0) < 1e-4);
}

BOOST_AUTO_TEST_CASE(doppler_turns_the_phase_within_a_pulse)
{
    const scene shown = without_noise({target_at(10 * cell_m, -5000, 50)});
    const complex_taps row = render(baseband(1, 64), waveform::rect(3e-6), shown)[0][0];
    BOOST_TEST(std::abs(row[35] / row[15] - phasor(20 * 1e5 / 10e6)) < 1e-4);
}

BOOST_AUTO_TEST_CASE(swerling_cases_have_their_spread_and_pace)
{
    for (const int swerling : {0, 1, 2, 3, 4}) {
        scene shown = without_noise({target_at(0, 0, 50 + decibels(2))});
        shown.targets[0].swerling = swerling;
        host_renderer renderer(baseband(2, 1), waveform::rect(1e-7), shown, {});
        constexpr int cpis = 10000;
        double mean = 0, square = 0, changes = 0;
        for (int cpi = 0; cpi < cpis; ++cpi) {
            std::complex<float> pair[2];
            renderer.render(cpi, {pair});
            mean += std::norm(pair[0]) / cpis;
            square += std::pow(std::norm(pair[0]), 2) / cpis;
            changes += pair[0] != pair[1];
        }
        BOOST_TEST(std::abs(mean - 1) < 0.04);
        BOOST_TEST(std::abs(square - (swerling == 0 ? 1 : swerling < 3 ? 2 : 1.5)) < 0.18);
        BOOST_TEST(changes == (swerling == 2 || swerling == 4 ? cpis : 0));
    }
}

BOOST_AUTO_TEST_CASE(truth_follows_the_radar_equation_the_beam_and_the_start_time)
{
    scene shown;
    shown.beamwidth_deg = 4;
    target& seen = shown.targets.emplace_back();
    seen = {10e3, 0, {}, 1.0, 0, 1, 0, 0.02};
    const host_renderer renderer(baseband(100, 64), chirp(), shown, antenna::fixed(359));
    // Energy, gains, λ², (4π)³, R⁴, kT, noise figure, and the beam's edge out and back.
    const double expected = -4.949 + 60 - 20 - 32.976 - 160 + 203.975 - 3 - 6.021;
    BOOST_TEST(renderer.truth(0, shown.targets, renderer.pulse_duration()).empty());
    BOOST_TEST(std::abs(renderer.truth(1, shown.targets, renderer.pulse_duration()).at(0).snr_db -
                        expected) < 0.01);
}

BOOST_AUTO_TEST_CASE(monopulse_and_array_channels_carry_the_angle_off_the_pointing)
{
    scene shown = without_noise({target_at(0, 0, 40)});
    shown.targets[0].azimuth_deg = 31;
    shown.targets[0].elevation_deg = -0.4;
    shown.receiver = "monopulse";
    auto cube = render(baseband(1, 8, 3), chirp(), shown, 0, antenna::fixed(30));
    BOOST_TEST(std::abs(cube[1][0][4] / cube[0][0][4] - 0.5) < 1e-6);
    BOOST_TEST(std::abs(cube[2][0][4] / cube[0][0][4] + 0.2) < 1e-6);
    shown.receiver = "array";
    shown.spacing = 0.05;
    cube = render(baseband(1, 8, 4), chirp(), shown, 0, antenna::fixed(1));
    BOOST_TEST(std::abs(cube[3][0][4] / cube[0][0][4] - phasor(0.75)) < 1e-6);
}

BOOST_AUTO_TEST_CASE(clutter_has_its_level_spectrum_extent_and_beams)
{
    scene shown = without_noise({}, {{40, 10, 25, 100 * cell_m, 1700 * cell_m}});
    shown.receiver = "monopulse";
    shown.beamwidth_deg = 3;
    const auto cube = render(baseband(32, 1900, 2), chirp(), shown);
    const rows sum = compress(cube[0], matched());
    const rows difference = compress(cube[1], matched());
    const double power = covariance(sum, sum, 0, 130, 1670).real();
    const auto expected = std::exp(-std::pow(design::two_pi * 0.04 * 3, 2) / 2) * phasor(-0.3);
    BOOST_TEST(std::abs(decibels(power / noise_power) - 40) < 0.25);
    BOOST_TEST(std::abs(covariance(sum, sum, 3, 130, 1670) / power - expected) < 0.03);
    BOOST_TEST(covariance(sum, sum, 0, 0, 60).real() < 1e-9 * power);
    BOOST_TEST(covariance(sum, sum, 0, 1740, 1860).real() < 1e-9 * power);
    BOOST_TEST(std::abs(covariance(difference, difference, 0, 130, 1670) / power - 0.203) < 0.02);
    BOOST_TEST(std::abs(covariance(difference, sum, 0, 130, 1670) / power) < 0.03);
}

BOOST_AUTO_TEST_CASE(still_clutter_on_a_real_if_cancels_and_has_its_level)
{
    const layout pulses = layout::pulses(40e6, 999, 2, 32768, 1, carrier, 0, "float32", false);
    scene shown = without_noise({}, {{40, 0, 0, 0, {}}});
    shown.if_frequency = 70e6;
    shown.decimation = 4;
    const rows got =
        compress(down_convert(render(pulses, chirp(), shown)[0], pulses, shown, 8e6, 0), matched());
    BOOST_TEST(std::abs(decibels(mean_power(got) / noise_power) - 40) < 0.25);
    BOOST_TEST(std::abs(covariance(got, got, 1, 50, 8000) / covariance(got, got, 0, 50, 8000) -
                        1.0) < 1e-4);
}

BOOST_AUTO_TEST_CASE(fmcw_beats_give_the_range_doppler_and_snr_for_either_sweep)
{
    for (const char* type : {"complex64", "float32"})
        for (const double bandwidth : {1e6, -1e6}) {
            const layout pulses = layout::pulses(1e6, 1000, 16, 256, 1, carrier, 0, type);
            const double step_m = speed_of_light / 2e6;
            scene shown = without_noise({target_at(40 * step_m, -5, 40)});
            shown.fmcw = true;
            const auto receive = [&] {
                const waveform sweep = waveform::lfm(256e-6, bandwidth);
                return beat_profiles(render(pulses, sweep, shown)[0], bandwidth < 0);
            };
            BOOST_TEST(std::abs(decibels(std::norm(integrate(receive(), 40, 0.1)) / noise_power) -
                                40) < 0.05);

            shown.targets.clear();
            shown.clutters = {{30, 10, -10, 10 * step_m, 110 * step_m}};
            const rows rain = receive();
            BOOST_TEST(std::abs(decibels(covariance(rain, rain, 0, 15, 105).real() / noise_power) -
                                30) < 0.6);
            BOOST_TEST(std::abs(std::arg(covariance(rain, rain, 1, 15, 105)) / design::two_pi -
                                0.2) < 0.03);
        }
}

BOOST_AUTO_TEST_CASE(integers_clip_at_full_scale)
{
    layout pulses = baseband(1, 32);
    pulses.type = sample_type::complex_int16;
    const scene shown = without_noise({target_at(0, 0, 120)});
    const complex_taps row = render(pulses, waveform::barker(2e-7, 2), shown)[0][0];
    BOOST_TEST(row[0].real() == 32767 / 32768.0);
    BOOST_TEST(row[1].real() == -1.0);
}

BOOST_AUTO_TEST_CASE(bad_scenes_are_refused)
{
    const auto refused = [](const layout& pulses, void (*spoil)(scene&)) {
        scene shown = without_noise({target_at(100, 5, 20)}, {{}});
        spoil(shown);
        BOOST_CHECK_THROW(host_renderer(pulses, chirp(), shown, {}), std::invalid_argument);
    };
    const layout good = baseband(4, 64);
    refused(good, [](scene& shown) { shown.targets[0].rcs_m2 = 1; });
    refused(good, [](scene& shown) { shown.targets[0].swerling = 5; });
    refused(good, [](scene& shown) { shown.targets[0].range_m = NAN; });
    refused(good, [](scene& shown) { shown.clutters[0].max_range_m = -1; });
    refused(good, [](scene& shown) { shown.receiver = "monopulse"; });
    refused(good, [](scene& shown) { shown.receiver = "array"; });
    refused(good, [](scene& shown) { shown.decimation = 2; });
    refused(layout::pulses(10e6, 5000, 4, 64), [](scene&) {});
    refused(layout::pulses(10e6, 5000, 4, 64, 1, carrier, 0, "int16"), [](scene&) {});
}

BOOST_AUTO_TEST_SUITE_END()
