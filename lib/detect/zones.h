// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>

namespace gr::gpuradar {

//! Where a layout's ignored zones lie in its maps.
class zone_map
{
public:
    using set = uint32_t; //!< a bit for each zone

    //! Refuses a zone in azimuth if nothing says where the beams point.
    zone_map(const layout& map, antenna pointing);

    bool empty() const { return d_areas.empty(); }
    //! The zones that a channel's beam points into.
    set active(uint64_t cpi, int channel) const;
    //! Every value that active() can take, in order.
    std::vector<set> possible() const;

    //! Those that have a signed Doppler bin, and those that have a cell of the whole map.
    set in_bin(int bin) const;
    set in_cell(int cell) const;
    bool covers(set zones, int bin, int cell) const
    {
        return (zones & in_cell(cell)) != 0 && (zones & in_cell(cell) & in_bin(bin)) != 0;
    }

private:
    //! The first and the last.
    struct area {
        std::array<double, 2> cells, bins;
    };

    set facing(double azimuth_deg) const;

    layout d_map;
    antenna d_antenna;
    std::vector<area> d_areas;
};

} // namespace gr::gpuradar
