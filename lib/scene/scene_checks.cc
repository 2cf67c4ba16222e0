// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/scene_checks.h"

#include "core/checks.h"
#include "scene/flight.h"

namespace gr::gpuradar::simulation {

namespace {

constexpr double most_range_m = 1e12;
constexpr double most_speed_mps = 1e6;
constexpr double most_seconds = 1e9;
constexpr double most_db = 250.0; // amplitudes stay well inside float32

void need_carrier(const layout& pulses, bool needed, std::string_view by)
{
    require(!needed || pulses.carrier_frequency > 0.0,
            "carrier_frequency isn't given, but {} needs one", by);
}

// Names a key of one of the scene's targets, clutters or other sources, for messages.
auto namer(const char* kind, size_t index)
{
    return [=](const char* key) { return fmt::format("{} {}'s {}", kind, index, key); };
}

void check_flight(const layout& pulses, const target& one, size_t index)
{
    const auto name = namer("target", index);
    require(one.east_m.has_value() == one.north_m.has_value(),
            "target {} has one of east_m and north_m, but must have both or neither", index);
    if (!flies(one)) {
        require(one.height_m == 0.0 && one.east_mps == 0.0 && one.north_mps == 0.0 &&
                    one.turn_deg_s == 0.0,
                "target {} has height_m, east_mps, north_mps or turn_deg_s, which need east_m and "
                "north_m",
                index);
        return;
    }
    require(one.range_m == 0.0 && one.range_rate_mps == 0.0 && one.azimuth_deg == 0.0 &&
                one.elevation_deg == 0.0,
            "target {} has east_m and north_m, which take the place of range_m, range_rate_mps, "
            "azimuth_deg and elevation_deg",
            index);
    check_range(name("east_m"), *one.east_m, -most_range_m, most_range_m);
    check_range(name("north_m"), *one.north_m, -most_range_m, most_range_m);
    check_range(name("height_m"), one.height_m, -most_range_m, most_range_m);
    const double speed = std::hypot(one.east_mps, one.north_mps);
    // From half of the wave's speed on, the model would have later pulses come back first.
    check_range(name("speed, from east_mps and north_mps,"), speed, 0,
                std::min(most_speed_mps, pulses.wave_speed / 4));
    check_range(name("turn_deg_s"), one.turn_deg_s, -3600, 3600);
    check_range(name("turn_start_time"), one.turn_start_time, 0, most_seconds);
    if (one.turn_end_time)
        check_range(name("turn_end_time"), *one.turn_end_time, one.turn_start_time, most_seconds);
    need_carrier(pulses, speed != 0.0, name("speed"));
}

void check_rotors(const layout& pulses, const target& one, size_t index)
{
    const auto name = namer("target", index);
    require(one.rotor_rps.empty() == (one.blade_length_m == 0.0),
            "target {} has one of rotor_rps and blade_length_m, but must have both or neither",
            index);
    if (one.rotor_rps.empty())
        return;
    need_carrier(pulses, true, name("rotor_rps"));
    check_range(name("number of rotor_rps"), one.rotor_rps.size(), 1, 16);
    for (const double rps : one.rotor_rps)
        check_range(name("rotor_rps"), rps, 0, 1e4);
    check_range(name("blades"), one.blades, 1, 128);
    check_range(name("blade_length_m"), one.blade_length_m, 0,
                1e5 * pulses.wave_speed / pulses.carrier_frequency);
    check_range(name("blades_db"), one.blades_db, -most_db, 60);
}

void check_target(const layout& pulses, const target& one, size_t index)
{
    const auto name = namer("target", index);
    check_flight(pulses, one, index);
    check_rotors(pulses, one, index);
    check_range(name("range_m"), one.range_m, 0, most_range_m);
    check_range(name("range_rate_mps"), one.range_rate_mps, -most_speed_mps, most_speed_mps);
    check_range(name("swerling"), one.swerling, 0, 4);
    check_range(name("azimuth_deg"), one.azimuth_deg, -360, 360);
    check_range(name("elevation_deg"), one.elevation_deg, -90, 90);
    check_finite(name("time_zero"), one.time_zero);
    check_finite(name("start_time"), one.start_time);
    require(one.end_time.value_or(INFINITY) > one.start_time,
            "target {}'s end_time is {}, but must be after its start_time, {}", index,
            one.end_time.value_or(0), one.start_time);
    require(one.snr_db.has_value() != one.rcs_m2.has_value(),
            "target {} has {}, but must have one of the two", index,
            one.snr_db ? "both snr_db and rcs_m2" : "neither snr_db nor rcs_m2");
    if (one.snr_db) {
        check_range(name("snr_db"), *one.snr_db, -most_db, most_db);
    } else {
        check_positive(name("rcs_m2"), *one.rcs_m2);
        check_positive(name("range_m, with rcs_m2,"), sighting_at(one, one.time_zero).range_m);
    }
    need_carrier(pulses, one.rcs_m2.has_value(), name("rcs_m2"));
    need_carrier(pulses, one.range_rate_mps != 0.0, name("range_rate_mps"));
}

void check_sector(const scene& shown, const std::array<double, 2>& sector, size_t index)
{
    const std::string name = namer("clutter", index)("azimuth_deg");
    for (const double azimuth : sector)
        check_range(name, azimuth, -360, 360);
    require(sector[0] != sector[1], "{} is from {} to the same, which is no sector", name,
            sector[0]);
    require(shown.beamwidth_deg || receiver_of(shown) == receiver_kind::array,
            "{} needs beamwidth_deg or an array receiver, as the antenna otherwise sees all round",
            name);
}

void check_texture(const clutter& one, size_t index)
{
    const auto name = namer("clutter", index);
    const distribution_kind kind = distribution_of(one, index);
    if (kind == distribution_kind::rayleigh) {
        require(
            !one.shape && !one.texture_m && !one.texture_deg && !one.texture_s,
            R"(clutter {} has a shape or a texture, which need the distribution "k" or "weibull")",
            index);
        return;
    }
    require(one.shape.has_value(), "{} isn't given, but \"{}\" needs one", name("shape"),
            one.distribution);
    const bool is_k = kind == distribution_kind::k;
    check_range(name("shape"), *one.shape, is_k ? 0.05 : 0.3, is_k ? 1000 : 2);
    check_range(name("texture_m"), one.texture_m.value_or(1), 1e-6, most_range_m);
    check_range(name("texture_deg"), one.texture_deg.value_or(1), 1e-3, 360);
    check_range(name("texture_s"), one.texture_s.value_or(1), 1e-6, most_seconds);
}

void check_clutter(const layout& pulses, const scene& shown, size_t index)
{
    const clutter& one = shown.clutters[index];
    const auto name = namer("clutter", index);
    if (one.azimuth_deg)
        check_sector(shown, *one.azimuth_deg, index);
    check_texture(one, index);
    check_range(name("cnr_db"), one.cnr_db, -most_db, most_db);
    check_range(name("width_mps"), one.width_mps, 0, most_speed_mps);
    check_range(name("range_rate_mps"), one.range_rate_mps, -most_speed_mps, most_speed_mps);
    check_range(name("min_range_m"), one.min_range_m, 0, most_range_m);
    if (one.max_range_m)
        check_range(name("max_range_m"), *one.max_range_m, one.min_range_m, most_range_m);
    need_carrier(pulses, one.width_mps != 0.0, name("width_mps"));
    need_carrier(pulses, one.range_rate_mps != 0.0, name("range_rate_mps"));
}

void check_jammer(const scene& shown, const band& received, size_t index)
{
    const jammer& one = shown.jammers[index];
    const auto name = namer("jammer", index);
    check_aim(one, index);
    check_range(name("start_time"), one.start_time, 0, most_seconds);
    if (!one.bandwidth) {
        require(one.offset_frequency == 0.0, "{} needs bandwidth", name("offset_frequency"));
        return;
    }
    require(!shown.fmcw, "{} is given, but in FMCW a jammer covers the whole sweep; remove it",
            name("bandwidth"));
    check_range(name("bandwidth"), *one.bandwidth, 1e-9 * received.width(), received.width());
    const double room = (received.width() - *one.bandwidth) / 2;
    check_range(name("offset_frequency, to keep it in the receiver's band,"), one.offset_frequency,
                0.0 - room, room);
}

void check_interferer(const layout& pulses, const interferer& one, size_t index)
{
    constexpr double most_hz = 1e12;
    const auto name = namer("interferer", index);
    check_range(name("azimuth_deg"), one.azimuth_deg, -360, 360);
    check_range(name("elevation_deg"), one.elevation_deg, -90, 90);
    check_range(name("inr_db"), one.inr_db, -most_db, most_db);
    check_range(name("prf"), one.prf, 1e-6, pulses.sample_rate);
    check_positive(name("duration"), one.duration);
    require(one.duration * one.prf <= 1 + 1e-6,
            "{} is {:g} s, but must be at most 1 / prf, which is {:g} s", name("duration"),
            one.duration, 1 / one.prf);
    check_range(name("bandwidth"), one.bandwidth, -most_hz, most_hz);
    check_range(name("offset_frequency"), one.offset_frequency, -most_hz, most_hz);
    check_range(name("start_time"), one.start_time, 0, most_seconds);
}

void check_array(const layout& pulses, const scene& shown)
{
    need_carrier(pulses, true, "an array receiver");
    if (shown.places.empty()) {
        check_positive("spacing, with an array receiver,", shown.spacing);
        return;
    }
    require(shown.places.size() == static_cast<size_t>(pulses.channels),
            "the array has {} places, but must have one for each of the {} channels",
            shown.places.size(), pulses.channels);
    for (const auto& place : shown.places)
        for (const double metres : place)
            check_range("an element's place", metres, -most_range_m, most_range_m);
}

void check_platform(const scene& shown)
{
    check_range("platform_speed_mps", shown.platform_speed_mps, 0, most_speed_mps);
    check_range("platform_heading_deg", shown.platform_heading_deg.value_or(0), -360, 360);
    require(shown.platform_speed_mps == 0.0 || receiver_of(shown) == receiver_kind::array,
            R"(platform_speed_mps needs receiver = "array", but it is "{}")", shown.receiver);
}

void check_receiver(const layout& pulses, const scene& shown)
{
    if (shown.noise_db)
        check_range("noise_db", *shown.noise_db, -most_db, most_db);
    if (shown.beamwidth_deg)
        check_range("beamwidth_deg", *shown.beamwidth_deg, 1e-6, 360);
    if (receiver_of(shown) == receiver_kind::monopulse) {
        check_range("channels, with a monopulse receiver,", pulses.channels, 2, 3);
        check_range("azimuth_slope", shown.azimuth_slope, -1e6, 1e6);
        check_range("elevation_slope", shown.elevation_slope, -1e6, 1e6);
    } else if (receiver_of(shown) == receiver_kind::array) {
        check_array(pulses, shown);
    }
    check_finite("if_frequency", shown.if_frequency);
    check_range("decimation", shown.decimation, 1, limits::decimation);
    require(!is_real(pulses) || shown.fmcw || shown.if_frequency != 0.0,
            "if_frequency is 0, but real samples of a pulsed radar need one");
}

} // namespace

band received_band(const layout& pulses, const waveform& pulse, const scene& shown)
{
    const double rate = pulses.sample_rate;
    double width = rate / shown.decimation;
    if (shown.fmcw) {
        width = std::min(width, is_real(pulses) ? rate / 2 : rate);
        return pulse.bandwidth() < 0 ? band{-width, 0.0} : band{0.0, width};
    }
    if (is_real(pulses)) { // the band must not overlap its own image
        const double middle = std::abs(std::remainder(shown.if_frequency, rate));
        width = std::min({width, 2 * middle, rate - 2 * middle});
    }
    return {-width / 2, width / 2};
}

void check_aim(const jammer& one, size_t index)
{
    const auto name = namer("jammer", index);
    check_range(name("azimuth_deg"), one.azimuth_deg, -360, 360);
    check_range(name("elevation_deg"), one.elevation_deg, -90, 90);
    check_range(name("jnr_db"), one.jnr_db, -most_db, most_db);
}

receiver_kind receiver_of(const scene& shown)
{
    return static_cast<receiver_kind>(
        check_choice("receiver", shown.receiver, {"same", "monopulse", "array"}));
}

distribution_kind distribution_of(const clutter& patch, size_t index)
{
    return static_cast<distribution_kind>(check_choice(
        namer("clutter", index)("distribution"), patch.distribution, {"rayleigh", "k", "weibull"}));
}

bool is_spiky(const clutter& patch, size_t index)
{
    const distribution_kind kind = distribution_of(patch, index);
    return kind == distribution_kind::k || (kind == distribution_kind::weibull && patch.shape < 2);
}

double sector_width_deg(const std::array<double, 2>& sector)
{
    const double apart = sector[1] - sector[0];
    return apart - 360 * (std::ceil(apart / 360) - 1);
}

void check_scene(const layout& pulses, const waveform& pulse, const scene& shown)
{
    pulses.validate();
    require(pulses.kind == stream_kind::pulses && pulses.rows == pulses.pulses_per_cpi,
            "the layout is {}, but the simulator makes whole CPIs of pulses", pulses.describe());
    require(!shown.fmcw || pulse.kind() == "lfm",
            "the waveform's kind is \"{}\", but FMCW needs \"lfm\"", pulse.kind());
    require(!shown.fmcw || pulse.entries() == 1,
            "several waveforms take turns, but FMCW has one sweep");
    pulse.check_turns(pulses);
    for (int entry = 0; entry < pulses.entries(); ++entry)
        require(pulse.entry(entry).duration() * pulses.prf_at(entry) <= 1 + 1e-6,
                "duration is {:g} s, but must be at most 1 / prf, which is {:g} s",
                pulse.entry(entry).duration(), 1 / pulses.prf_at(entry));
    require(pulses.retunes.empty(),
            "the layout is retuned, but the simulator has one carrier, or in_turn()'s");
    check_receiver(pulses, shown);
    check_positive("peak_power_w", shown.equation.peak_power_w);
    check_range("antenna_gain_db", shown.equation.antenna_gain_db, -most_db, most_db);
    check_range("noise_figure_db", shown.equation.noise_figure_db, -most_db, most_db);
    check_range("losses_db", shown.equation.losses_db, -most_db, most_db);
    for (size_t index = 0; index < shown.targets.size(); ++index)
        check_target(pulses, shown.targets[index], index);
    for (size_t index = 0; index < shown.clutters.size(); ++index)
        check_clutter(pulses, shown, index);
    const band received = received_band(pulses, pulse, shown);
    require(received.width() > 0 || (shown.jammers.empty() && shown.interferers.empty()),
            "if_frequency is {:g} Hz, where real samples leave no band for jammers or interferers",
            shown.if_frequency);
    for (size_t index = 0; index < shown.jammers.size(); ++index)
        check_jammer(shown, received, index);
    for (size_t index = 0; index < shown.interferers.size(); ++index)
        check_interferer(pulses, shown.interferers[index], index);
    check_platform(shown);
    require(!shown.blanking || !shown.fmcw,
            "blanking is on, but an FMCW radar receives while it sends; remove it");
}

} // namespace gr::gpuradar::simulation
