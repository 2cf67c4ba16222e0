// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/scene_checks.h"

#include "core/checks.h"

namespace gr::gpuradar::simulation {

namespace {

constexpr double most_range_m = 1e12;
constexpr double most_speed_mps = 1e6;
constexpr double most_db = 250.0; // amplitudes stay well inside float32

void need_carrier(const layout& pulses, bool needed, std::string_view by)
{
    require(!needed || pulses.carrier_frequency > 0.0,
            "carrier_frequency isn't given, but {} needs one", by);
}

void check_target(const layout& pulses, const target& one, size_t index)
{
    const auto name = [index](const char* key) {
        return fmt::format("target {}'s {}", index, key);
    };
    check_range(name("range_m"), one.range_m, 0, most_range_m);
    check_range(name("range_rate_mps"), one.range_rate_mps, -most_speed_mps, most_speed_mps);
    check_range(name("swerling"), one.swerling, 0, 4);
    check_range(name("azimuth_deg"), one.azimuth_deg, -360, 360);
    check_range(name("elevation_deg"), one.elevation_deg, -90, 90);
    check_finite(name("start_time"), one.start_time);
    require(one.snr_db.has_value() != one.rcs_m2.has_value(),
            "target {} has {}, but must have one of the two", index,
            one.snr_db ? "both snr_db and rcs_m2" : "neither snr_db nor rcs_m2");
    if (one.snr_db) {
        check_range(name("snr_db"), *one.snr_db, -most_db, most_db);
    } else {
        check_positive(name("rcs_m2"), *one.rcs_m2);
        check_positive(name("range_m, with rcs_m2,"), one.range_m);
    }
    need_carrier(pulses, one.rcs_m2.has_value(), name("rcs_m2"));
    need_carrier(pulses, one.range_rate_mps != 0.0, name("range_rate_mps"));
}

void check_clutter(const layout& pulses, const clutter& one, size_t index)
{
    const auto name = [index](const char* key) {
        return fmt::format("clutter {}'s {}", index, key);
    };
    check_range(name("cnr_db"), one.cnr_db, -most_db, most_db);
    check_range(name("width_mps"), one.width_mps, 0, most_speed_mps);
    check_range(name("range_rate_mps"), one.range_rate_mps, -most_speed_mps, most_speed_mps);
    check_range(name("min_range_m"), one.min_range_m, 0, most_range_m);
    if (one.max_range_m)
        check_range(name("max_range_m"), *one.max_range_m, one.min_range_m, most_range_m);
    need_carrier(pulses, one.width_mps != 0.0, name("width_mps"));
    need_carrier(pulses, one.range_rate_mps != 0.0, name("range_rate_mps"));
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
        check_positive("spacing, with an array receiver,", shown.spacing);
        need_carrier(pulses, true, "an array receiver");
    }
    check_finite("if_frequency", shown.if_frequency);
    check_range("decimation", shown.decimation, 1, limits::decimation);
    require(!is_real(pulses) || shown.fmcw || shown.if_frequency != 0.0,
            "if_frequency is 0, but real samples of a pulsed radar need one");
}

} // namespace

receiver_kind receiver_of(const scene& shown)
{
    return static_cast<receiver_kind>(
        check_choice("receiver", shown.receiver, {"same", "monopulse", "array"}));
}

void check_scene(const layout& pulses, const waveform& pulse, const scene& shown)
{
    pulses.validate();
    require(pulses.kind == stream_kind::pulses && pulses.rows == pulses.pulses_per_cpi,
            "the layout is {}, but the simulator makes whole CPIs of pulses", pulses.describe());
    require(!shown.fmcw || pulse.kind() == "lfm",
            "the waveform's kind is \"{}\", but FMCW needs \"lfm\"", pulse.kind());
    require(pulse.duration() * pulses.prf <= 1 + 1e-6,
            "duration is {:g} s, but must be at most 1 / prf, which is {:g} s", pulse.duration(),
            1 / pulses.prf);
    require(pulses.retunes.empty(), "the layout is retuned, but the simulator has one carrier");
    check_receiver(pulses, shown);
    check_positive("peak_power_w", shown.equation.peak_power_w);
    check_range("antenna_gain_db", shown.equation.antenna_gain_db, -most_db, most_db);
    check_range("noise_figure_db", shown.equation.noise_figure_db, -most_db, most_db);
    check_range("losses_db", shown.equation.losses_db, -most_db, most_db);
    for (size_t index = 0; index < shown.targets.size(); ++index)
        check_target(pulses, shown.targets[index], index);
    for (size_t index = 0; index < shown.clutters.size(); ++index)
        check_clutter(pulses, shown.clutters[index], index);
}

} // namespace gr::gpuradar::simulation
