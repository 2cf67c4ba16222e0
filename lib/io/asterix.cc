// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/asterix.h"

#include <cmath>

namespace gr::gpuradar::io {

namespace {

constexpr int category = 48;
constexpr double range_step_m = 1852.0 / 256;

std::string big_endian(int64_t value, int bytes)
{
    std::string text;
    for (int byte = bytes - 1; byte >= 0; --byte)
        text += static_cast<char>(static_cast<uint64_t>(value) >> (8 * byte));
    return text;
}

//! The nearest of \p steps round a circle of \p period: the time of day, or an azimuth.
int64_t step_of_cycle(double value, double period, int64_t steps)
{
    const double turns = std::fmod(value, period) / period;
    return (std::llround(turns * static_cast<double>(steps)) + steps) % steps;
}

//! Items 010, 140 and 020, which all of a CPI's records share.
std::string source_time_and_type(const asterix_radar& radar, double time_s)
{
    constexpr int64_t day = 86400;
    constexpr int primary_detection = 0x20;
    constexpr int simulated = 0x10;
    const double time = std::fmod(radar.start_time, day) + time_s;
    return big_endian(radar.sac, 1) + big_endian(radar.sic, 1) +
           big_endian(step_of_cycle(time, day, day * 128), 3) +
           big_endian(primary_detection + (radar.simulated ? simulated : 0), 1);
}

//! Item 120 with its calculated speed, in ten bits; empty if there is none or it doesn't fit. One
//! PRF can't tell a speed from its folds, so every one is marked as doubtful.
std::string doppler_speed(double range_rate_mps)
{
    constexpr int calculated = 0x80;
    constexpr int doubtful = 0x8000;
    const double speed = std::round(range_rate_mps);
    const bool fits = speed >= -512 && speed <= 511;
    return fits ? big_endian(calculated, 1) +
                      big_endian(doubtful + (std::llround(speed) + 1024) % 1024, 2)
                : "";
}

} // namespace

packets cat048(const asterix_radar& radar, double time_s, const std::vector<const plot*>& plots,
               asterix_totals& totals)
{
    // A bit for each item, seven to a byte: the first four, and 120 as the twentieth.
    const std::string with_speed = big_endian(0xF10104, 3);
    const std::string without_speed = big_endian(0xF0, 1);
    const std::string heading = big_endian(category, 1) + big_endian(0, 2);
    const std::string shared = source_time_and_type(radar, time_s);

    packets blocks;
    for (const plot* const each : plots) {
        const plot& found = *each;
        const double range = std::round(found.range_m / range_step_m);
        if (!(range >= 0 && range <= UINT16_MAX)) {
            ++totals.out_of_range;
            continue;
        }
        // A detection must have item 040, which has no value for an unknown azimuth.
        if (!std::isfinite(found.azimuth_deg)) {
            ++totals.without_azimuth;
            continue;
        }
        const std::string speed = doppler_speed(found.range_rate_mps);
        std::string record = speed.empty() ? without_speed : with_speed;
        record += shared;
        record += big_endian(std::llround(range), 2);
        record += big_endian(step_of_cycle(found.azimuth_deg, 360, 1 << 16), 2);
        pack(blocks, record += speed, heading);
        ++totals.plots;
        totals.too_fast += speed.empty() && !std::isnan(found.range_rate_mps) ? 1 : 0;
    }
    for (std::string& block : blocks)
        block.replace(1, 2, big_endian(static_cast<int64_t>(block.size()), 2));
    return blocks;
}

} // namespace gr::gpuradar::io
