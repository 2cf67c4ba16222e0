// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/flight.h"

#include <algorithm>
#include <tuple>

namespace gr::gpuradar::simulation {

namespace {

// Straight, then along an arc, and then straight again.
location in_flight(const target& seen, double time_s)
{
    time_s -= seen.time_zero;
    const double begin = seen.turn_start_time;
    const double turning = std::clamp(time_s, begin, seen.turn_end_time.value_or(INFINITY)) - begin;
    const double before = std::min(time_s, begin);
    const double half = -seen.turn_deg_s * radians_per_degree * turning / 2;
    const std::complex<double> half_turn = std::polar(1.0, half);
    const std::complex<double> first{seen.east_mps, seen.north_mps};
    const std::complex<double> last = first * half_turn * half_turn;
    const std::complex<double> chord = first * half_turn * turning * sinc(half);
    const std::complex<double> origin{*seen.east_m, *seen.north_m};
    return {origin + first * before + chord + last * (time_s - before - turning), last,
            seen.height_m};
}

} // namespace

sighting sighting_at(const target& seen, double time_s)
{
    if (!flies(seen))
        return {seen.range_m + seen.range_rate_mps * (time_s - seen.time_zero), seen.range_rate_mps,
                seen.azimuth_deg, seen.elevation_deg};
    const auto [place, velocity, height] = in_flight(seen, time_s);
    const double level = std::abs(place);
    const double range = std::hypot(level, height);
    const double azimuth = std::atan2(place.real(), place.imag()) / radians_per_degree;
    return {range, range > 0.0 ? (velocity * std::conj(place)).real() / range : 0.0,
            std::fmod(azimuth + 360, 360), std::atan2(height, level) / radians_per_degree};
}

bool move_alike(const target& one, const target& other)
{
    const auto motion = [](const target& of) {
        return std::tie(of.range_m, of.range_rate_mps, of.east_m, of.north_m, of.east_mps,
                        of.north_mps, of.turn_deg_s, of.turn_start_time, of.turn_end_time);
    };
    return motion(one) == motion(other);
}

location location_at(const target& seen, double time_s)
{
    if (flies(seen))
        return in_flight(seen, time_s);
    const double range = sighting_at(seen, time_s).range_m;
    const double azimuth = seen.azimuth_deg * radians_per_degree;
    const double elevation = seen.elevation_deg * radians_per_degree;
    const auto outward = std::complex(std::sin(azimuth), std::cos(azimuth)) * std::cos(elevation);
    return {range * outward, seen.range_rate_mps * outward, range * std::sin(elevation)};
}

} // namespace gr::gpuradar::simulation
