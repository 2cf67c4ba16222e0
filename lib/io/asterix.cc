// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/asterix.h"

#include <algorithm>

namespace gr::gpuradar::io {

namespace {

//! Item 120 with its calculated speed, in ten bits; empty if there is none or it doesn't fit. A
//! speed that may be a fold is marked as doubtful.
std::string doppler_speed(const target_record& found)
{
    constexpr int calculated = 0x80;
    const int doubtful = found.unfolded != 0 ? 0 : 0x8000;
    const double speed = std::round(found.range_rate_mps);
    const bool fits = speed >= -512 && speed <= 511;
    return fits ? big_endian(calculated, 1) +
                      big_endian(doubtful + (std::llround(speed) + 1024) % 1024, 2)
                : "";
}

//! Item 105: the place on WGS 84 that lies under a point of the site's tangent plane.
std::string latitude_and_longitude(const site& radar, double east_m, double north_m)
{
    constexpr double degree = M_PI / 180;
    constexpr double major = 6378137.0, flattening = 1 / 298.257223563;
    constexpr double minor = major * (1 - flattening), eccentric = flattening * (2 - flattening);
    const double sine = std::sin(radar.latitude_deg * degree);
    const double cosine = std::cos(radar.latitude_deg * degree);
    const double normal = major / std::sqrt(1 - eccentric * sine * sine);
    // Earth-centred, with the first axis through the site's meridian.
    const double out = normal * cosine - north_m * sine;
    const double up = normal * (1 - eccentric) * sine + north_m * cosine;
    const double radius = std::hypot(out, east_m);
    const double reduced = std::atan2(up * major, radius * minor); // Bowring's step
    const double latitude =
        std::atan2(up + eccentric / (1 - eccentric) * minor * std::pow(std::sin(reduced), 3),
                   radius - eccentric * major * std::pow(std::cos(reduced), 3));
    const double longitude =
        std::remainder(radar.longitude_deg + std::atan2(east_m, out) / degree, 360);
    const auto field = [](double degrees) {
        return big_endian(std::llround(degrees / 180 * 0x1p25), 4);
    };
    return field(latitude / degree) + field(longitude);
}

//! Item 080, in four bytes: a confirmed track of one primary radar.
std::string track_status(const asterix_radar& radar, const track_record& followed, bool is_new)
{
    constexpr int more = 0x01, one_sensor = 0x80;
    constexpr int simulated = 0x80, first_message = 0x20;
    constexpr int coasting = 0xC0, no_secondary_data = 0x38;
    return big_endian(one_sensor + more, 1) +
           big_endian((radar.simulated ? simulated : 0) + (is_new ? first_message : 0) + more, 1) +
           big_endian(more, 1) +
           big_endian((followed.misses > 0 ? coasting : 0) + no_secondary_data, 1);
}

} // namespace

void add_cat048(packets& blocks, const asterix_radar& radar, const target_record& found,
                asterix_totals& totals)
{
    constexpr double range_step_m = 1852.0 / 256;
    constexpr int primary_detection = 0x20, simulated = 0x10;
    const double range = std::round(found.range_m / range_step_m);
    if (!(range >= 0 && range <= UINT16_MAX)) {
        ++totals.out_of_range;
        return;
    }
    // A detection must have item 040, which has no value for an unknown azimuth.
    if (!std::isfinite(found.azimuth_deg)) {
        ++totals.without_azimuth;
        return;
    }
    // A bit for each item, seven to a byte: the first four, and 120 as the twentieth.
    const std::string speed = doppler_speed(found);
    add_record(blocks, 48,
               (speed.empty() ? big_endian(0xF0, 1) : big_endian(0xF10104, 3)) +
                   data_source(radar) + time_of_day(radar, found.time_s) +
                   big_endian(primary_detection + (radar.simulated ? simulated : 0), 1) +
                   big_endian(std::llround(range), 2) +
                   big_endian(step_of_cycle(found.azimuth_deg, 360, 1 << 16), 2) + speed);
    ++totals.plots;
    totals.too_fast += speed.empty() && !std::isnan(found.range_rate_mps) ? 1 : 0;
}

void add_cat034(packets& blocks, const asterix_radar& radar, const antenna& turning, double begin_s,
                double end_s)
{
    constexpr int sectors = 32, north_marker = 1, sector_crossing = 2;
    const double turn_s = 60 / std::abs(turning.rpm());
    const int way = turning.rpm() > 0 ? 1 : -1;
    const double at_start = way * turning.azimuth_at(0) / 360 * sectors;
    const auto crossed_before = [&](double time_s) {
        return static_cast<int64_t>(std::ceil(at_start + time_s / turn_s * sectors));
    };
    for (int64_t edge = crossed_before(begin_s); edge < crossed_before(end_s); ++edge) {
        const std::string time =
            time_of_day(radar, (static_cast<double>(edge) - at_start) / sectors * turn_s);
        const int64_t sector = (way * edge % sectors + sectors) % sectors;
        if (sector == 0) // items 010, 000, 030 and 041, whose two bytes hold up to 512 s
            add_record(blocks, 34,
                       big_endian(turn_s < 511 ? 0xE8 : 0xE0, 1) + data_source(radar) +
                           big_endian(north_marker, 1) + time +
                           (turn_s < 511 ? big_endian(std::llround(turn_s * 128), 2) : ""));
        add_record(blocks, 34, // items 010, 000, 030 and 020
                   big_endian(0xF0, 1) + data_source(radar) + big_endian(sector_crossing, 1) +
                       time + big_endian(sector * 256 / sectors, 1));
    }
}

void add_cat062(packets& blocks, const asterix_radar& radar, const std::optional<site>& site,
                const track_record& followed, bool is_new, asterix_totals& totals)
{
    if (!(std::max(std::abs(followed.east_m), std::abs(followed.north_m)) * 2 < 0x1p23 - 1)) {
        ++totals.out_of_range;
        return;
    }
    const bool has_speed =
        std::max(std::abs(followed.east_mps), std::abs(followed.north_mps)) * 4 < 0x1p15 - 1;
    // Items 010, 070, perhaps 105, 100 and perhaps 185, and then 040 and 080.
    std::string record = big_endian(0x950C + (site ? 0x0800 : 0) + (has_speed ? 0x0200 : 0), 2) +
                         data_source(radar) + time_of_day(radar, followed.time_s);
    if (site)
        record += latitude_and_longitude(*site, followed.east_m, followed.north_m);
    for (const double metres : {followed.east_m, followed.north_m})
        record += big_endian(std::llround(metres * 2), 3);
    for (const double speed : {followed.east_mps, followed.north_mps})
        record += has_speed ? big_endian(std::llround(speed * 4), 2) : "";
    record += big_endian(static_cast<int64_t>(followed.track % 0x10000), 2);
    add_record(blocks, 62, record + track_status(radar, followed, is_new));
    ++totals.plots;
    totals.too_fast += has_speed ? 0 : 1;
}

} // namespace gr::gpuradar::io
