// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/packets.h"

#include <gnuradio/gpuradar/plot_export.h>

#include <cmath>

// What the ASTERIX categories share.
namespace gr::gpuradar::io {

struct asterix_radar {
    int sac;
    int sic;
    bool simulated;
    double start_time; //!< of time 0, in seconds since 1970 UTC
};

inline std::string big_endian(int64_t value, int bytes)
{
    std::string text;
    for (int byte = bytes - 1; byte >= 0; --byte)
        text += static_cast<char>(static_cast<uint64_t>(value) >> (8 * byte));
    return text;
}

//! The nearest of \p steps round a circle of \p period: the time of day, or an azimuth.
inline int64_t step_of_cycle(double value, double period, int64_t steps)
{
    const double turns = std::fmod(value, period) / period;
    return (std::llround(turns * static_cast<double>(steps)) + steps) % steps;
}

//! Item 010 of every category.
inline std::string data_source(const asterix_radar& radar)
{
    return big_endian(radar.sac, 1) + big_endian(radar.sic, 1);
}

inline std::string time_of_day(const asterix_radar& radar, double time_s)
{
    constexpr int64_t day = 86400;
    return big_endian(step_of_cycle(std::fmod(radar.start_time, day) + time_s, day, day * 128), 3);
}

//! Adds a record to the last data block if that is of its category and has room, or else to a new
//! one.
inline void add_record(packets& blocks, int category, std::string_view record)
{
    const std::string heading = big_endian(category, 1) + big_endian(0, 2);
    if (!blocks.empty() && blocks.back()[0] != heading[0])
        blocks.push_back(heading);
    pack(blocks, record, heading);
    blocks.back().replace(1, 2, big_endian(static_cast<int64_t>(blocks.back().size()), 2));
}

} // namespace gr::gpuradar::io
