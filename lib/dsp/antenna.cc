// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/antenna.h>

#include "core/checks.h"

#include <algorithm>

namespace gr::gpuradar {

namespace {

constexpr int most_default_sectors = 4096;

double part_of_turn(double turns)
{
    const double part = turns - std::floor(turns);
    return part < 1.0 ? part : 0.0;
}

} // namespace

antenna antenna::fixed(double azimuth_deg, std::optional<double> elevation_deg)
{
    antenna made;
    made.d_azimuths_deg = {check_range("azimuth_deg", azimuth_deg, -360, 360)};
    if (elevation_deg)
        made.d_elevations_deg = {check_range("elevation_deg", *elevation_deg, -90, 90)};
    return made;
}

antenna antenna::stepped(const std::vector<double>& azimuths_deg,
                         const std::vector<double>& elevations_deg, int dwell_cpis)
{
    const size_t positions = azimuths_deg.empty() ? elevations_deg.size() : azimuths_deg.size();
    check_range("the length of azimuths_deg", positions, 1, limits::antenna_positions);
    require(elevations_deg.size() <= 1 || elevations_deg.size() == positions,
            "elevations_deg has {} values, but must have none, one, or one for each of the {} "
            "azimuths_deg",
            elevations_deg.size(), positions);
    antenna made;
    for (const double azimuth : azimuths_deg)
        made.d_azimuths_deg.push_back(check_range("azimuths_deg", azimuth, -360, 360));
    made.d_azimuths_deg.resize(positions, NAN);
    for (const double elevation : elevations_deg)
        made.d_elevations_deg.push_back(check_range("elevations_deg", elevation, -90, 90));
    made.d_dwell_cpis = check_range("dwell_cpis", dwell_cpis, 1, limits::dwell_cpis);
    return made;
}

antenna antenna::rotating(double rpm, double azimuth_deg, std::optional<double> elevation_deg,
                          int sectors)
{
    antenna made = fixed(azimuth_deg, elevation_deg);
    made.d_rpm = check_range("rpm", rpm, -1e6, 1e6);
    made.d_sectors = check_range("sectors", sectors, 0, limits::antenna_positions);
    return made;
}

int antenna::positions(const layout& stream) const
{
    if (d_rpm == 0.0)
        return std::max(static_cast<int>(d_azimuths_deg.size()), 1);
    if (d_sectors > 0)
        return d_sectors;
    const double cpis_per_turn =
        60 / std::abs(d_rpm) / stream.time_s(stream.entries()) * (1 + 1e-12);
    return static_cast<int>(std::clamp<double>(cpis_per_turn, 1, most_default_sectors));
}

pointing antenna::at(const layout& stream, uint64_t cpi) const
{
    const int count = positions(stream);
    pointing looks{NAN, NAN, static_cast<int>(cpi / d_dwell_cpis % count)};
    if (d_rpm != 0.0) {
        const double turns = d_rpm / 60 * stream.mid_time_s(cpi);
        looks.azimuth_deg = 360 * part_of_turn(d_azimuths_deg[0] / 360 + turns);
        // Sectors count from the first azimuth, so that a CPI's middle isn't on the edge of one.
        looks.position = static_cast<int>(part_of_turn(std::abs(turns)) * count);
    } else if (!d_azimuths_deg.empty()) {
        looks.azimuth_deg = d_azimuths_deg[looks.position];
    }
    if (!d_elevations_deg.empty())
        looks.elevation_deg = d_elevations_deg[looks.position % d_elevations_deg.size()];
    return looks;
}

uint64_t antenna::visit(const layout& stream, uint64_t cpi) const
{
    if (d_rpm == 0.0)
        return d_azimuths_deg.size() > 1 ? cpi / d_dwell_cpis : cpi;
    const double turns = std::abs(d_rpm / 60 * stream.mid_time_s(cpi));
    return static_cast<uint64_t>(turns) * positions(stream) + at(stream, cpi).position;
}

int antenna::sector_cpis(const layout& stream) const
{
    if (d_rpm == 0.0)
        return 1;
    const double cpis =
        60 / std::abs(d_rpm) / stream.time_s(stream.entries()) / positions(stream) * (1 + 1e-12);
    return static_cast<int>(std::clamp<double>(cpis, 1, 1 << 30));
}

double antenna::azimuth_at(double time_s) const
{
    return 360 * part_of_turn(d_azimuths_deg.at(0) / 360 + d_rpm / 60 * time_s);
}

//! The part of look 0 that lies before time 0.
double antenna::turned_at_start() const
{
    return part_of_turn((d_rpm > 0 ? 1 : -1) * d_azimuths_deg[0] / 360);
}

uint64_t antenna::look_cpis(const layout& stream) const
{
    return d_azimuths_deg.size() > 1 ? d_azimuths_deg.size() * d_dwell_cpis
                                     : stream.entries() * stream.integrated;
}

uint64_t antenna::look(const layout& stream, uint64_t cpi) const
{
    if (d_rpm == 0.0)
        return cpi / look_cpis(stream);
    return static_cast<uint64_t>(stream.mid_time_s(cpi) / look_s(stream) + turned_at_start());
}

double antenna::look_end_s(const layout& stream, uint64_t look) const
{
    if (d_rpm == 0.0)
        return stream.time_s((look + 1) * look_cpis(stream));
    return (static_cast<double>(look + 1) - turned_at_start()) * look_s(stream);
}

double antenna::look_s(const layout& stream) const
{
    if (d_rpm != 0.0)
        return 60 / std::abs(d_rpm);
    return stream.time_s(stream.entries()) / stream.entries() *
           static_cast<double>(look_cpis(stream));
}

} // namespace gr::gpuradar
