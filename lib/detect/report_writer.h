// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/map_cells.h"

namespace gr::gpuradar::engine::cpu {

//! Whether a row's powers are free of NaNs and infinities.
inline bool all_finite(map_plane map, int row, int cells)
{
    int spoilt = 0;
    for (int cell = 0; cell < cells; ++cell)
        spoilt |= map.power(row, cell) < INFINITY ? 0 : -1;
    return spoilt == 0;
}

//! One CPI's maps, and the report that its detections go to in order.
class report_writer
{
public:
    report_writer(const map_shape& shape, const cube& maps, const cube& reports, int cpi,
                  int capacity, detector_kind detector)
        : d_shape(shape), d_maps(maps), d_report(reports.row<report_header>(0, cpi)), d_cpi(cpi),
          d_capacity(capacity), d_detector(detector)
    {
    }

    map_plane plane(int channel) const
    {
        return {d_maps.row<std::byte>(channel, size_t{1} * d_cpi * d_shape.rows), d_maps.pitch,
                d_shape.is_complex};
    }

    bool row_is_finite(int channel, int row) const
    {
        return all_finite(plane(channel), row, d_shape.cells);
    }

    //! \p level gives the cell_level, and is only called if the record is stored.
    template <typename Level>
    void add(int channel, int row, int cell, Level level)
    {
        if (d_found < static_cast<uint64_t>(d_capacity))
            records_of<detection>(d_report)[d_found] = describe_cell(
                d_shape, [this](int other) { return plane(other); }, channel, row, cell, level(),
                d_detector);
        ++d_found;
    }

    void close(bool finite)
    {
        *d_report = {};
        close_report(*d_report, d_found, d_capacity, finite);
    }

private:
    const map_shape& d_shape;
    const cube& d_maps;
    report_header* d_report;
    int d_cpi;
    int d_capacity;
    detector_kind d_detector;
    uint64_t d_found = 0;
};

} // namespace gr::gpuradar::engine::cpu
