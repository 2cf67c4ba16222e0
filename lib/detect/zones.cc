// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/zones.h"

#include "core/checks.h"

#include <algorithm>
#include <set>

namespace gr::gpuradar {

namespace {

//! The whole steps within \p span, or the nearest if it lies between two.
std::array<double, 2> steps_in(const zone::span& span, double start, double step)
{
    if (!span)
        return {-limits::cells, limits::cells};
    const double from = ((*span)[0] - start) / step;
    const double to = ((*span)[1] - start) / step;
    const std::array within{std::ceil(from - 1e-9), std::floor(to + 1e-9)};
    const double nearest = std::round((from + to) / 2);
    return within[0] <= within[1] ? within : std::array{nearest, nearest};
}

//! From 0 to \p period.
double folded(double value, double period) { return value - period * std::floor(value / period); }

bool has_azimuth(const zone& given) { return given.azimuth_deg.has_value(); }

} // namespace

zone_map::zone_map(const layout& map, antenna pointing) : d_map(map), d_antenna(std::move(pointing))
{
    for (const zone& each : map.ignored)
        d_areas.push_back({steps_in(each.range_m, map.range_start, map.range_step),
                           steps_in(each.doppler_hz, 0.0, map.doppler_hz(1))});
    if (std::none_of(map.ignored.begin(), map.ignored.end(), has_azimuth))
        return;
    require(!map.beam_angles_deg.empty() || !std::isnan(d_antenna.at(map, 0).azimuth_deg),
            "a zone has azimuth_deg, but nothing says where the beam points: give the antenna's "
            "azimuth_deg or the beams' angles_deg");
    if (!map.beam_angles_deg.empty())
        check_range("the number of beams, with a zone in azimuth,", map.searched, 1,
                    limits::zoned_beams);
}

zone_map::set zone_map::facing(double azimuth_deg) const
{
    set zones = 0;
    for (size_t i = 0; i < d_areas.size(); ++i) {
        const auto [from, to] = d_map.ignored[i].azimuth_deg.value_or(std::array{0.0, 360.0});
        if (to - from >= 360 || folded(azimuth_deg - from, 360) <= folded(to - from, 360))
            zones |= set{1} << i;
    }
    return zones;
}

zone_map::set zone_map::active(uint64_t cpi, int channel) const
{
    const double looking = d_antenna.at(d_map, cpi).azimuth_deg;
    const std::vector<double>& beams = d_map.beam_angles_deg;
    return facing((std::isnan(looking) ? 0.0 : looking) + (beams.empty() ? 0.0 : beams[channel]));
}

std::vector<zone_map::set> zone_map::possible() const
{
    if (std::none_of(d_map.ignored.begin(), d_map.ignored.end(), has_azimuth))
        return {facing(0.0)};
    std::set<set> found;
    if (d_antenna.rpm() == 0) {
        const int beams = d_map.beam_angles_deg.empty() ? 1 : d_map.searched;
        for (int position = 0; position < d_antenna.positions(d_map); ++position)
            for (int beam = 0; beam < beams; ++beam)
                found.insert(active(uint64_t{1} * position * d_antenna.dwell_cpis(), beam));
        return {found.begin(), found.end()};
    }
    for (const zone& each : d_map.ignored)
        for (const double edge : each.azimuth_deg.value_or(std::array{0.0, 0.0}))
            for (const double beside : {-1e-9, 0.0, 1e-9})
                found.insert(facing(edge + beside));
    return {found.begin(), found.end()};
}

zone_map::set zone_map::in_bin(int bin) const
{
    set zones = 0;
    for (size_t i = 0; i < d_areas.size(); ++i)
        if (const auto [first, last] = d_areas[i].bins;
            folded(bin - first, d_map.doppler.bins) <= last - first)
            zones |= set{1} << i;
    return zones;
}

zone_map::set zone_map::in_cell(int cell) const
{
    set zones = 0;
    for (size_t i = 0; i < d_areas.size(); ++i)
        if (d_areas[i].cells[0] <= cell && cell <= d_areas[i].cells[1])
            zones |= set{1} << i;
    return zones;
}

} // namespace gr::gpuradar
