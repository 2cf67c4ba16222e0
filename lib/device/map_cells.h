// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <algorithm>
#include <cmath>

// Reading single cells of a map, for the detectors of both back ends.
namespace gr::gpuradar::engine {

struct map_shape {
    int channels, searched, rows, cells;
    bool is_complex;
    bool wraps;     //!< the map has every Doppler bin
    bool monopulse; //!< the unsearched channels are difference beams
    int first_bin;
    int first_cell;
    int own_begin, own_end; //!< the cells to search, counted from the row's start

    explicit map_shape(const layout& map)
        : channels(map.channels), searched(map.searched), rows(map.rows), cells(map.cells),
          is_complex(map.type == sample_type::complex64), wraps(map.rows == map.doppler.bins),
          monopulse(is_complex && searched == 1 && channels > 1), first_bin(map.doppler.first_bin),
          first_cell(map.share.first_cell),
          own_begin(
              std::clamp(std::max(map.share.own_begin, map.search_begin) - first_cell, 0, cells)),
          own_end(std::clamp(std::min(map.share.own_end, map.search_end) - first_cell, own_begin,
                             cells))
    {
    }

    //! Brings back a row that is less than one turn outside the map.
    GPURADAR_HOST_DEVICE int wrap(int row) const
    {
        return row < 0 ? row + rows : row >= rows ? row - rows : row;
    }
};

//! One channel of one CPI.
struct map_plane {
    const std::byte* data;
    size_t pitch;
    bool is_complex;

    GPURADAR_HOST_DEVICE const float* at(int row, int cell) const
    {
        return reinterpret_cast<const float*>(data + row * pitch) + (is_complex ? 2 * cell : cell);
    }

    GPURADAR_HOST_DEVICE float power(int row, int cell) const
    {
        const float* value = at(row, cell);
        return is_complex ? value[0] * value[0] + value[1] * value[1] : value[0];
    }
};

//! The greatest power in a tile, which may reach past the map's far edges.
GPURADAR_HOST_DEVICE inline float tile_peak(const map_shape& shape, const map_plane& map, int row,
                                            int rows, int cell, int cells)
{
    float peak = 0.0F;
    for (int r = row; r < row + rows && r < shape.rows; ++r)
        for (int c = cell; c < cell + cells && c < shape.cells; ++c)
            peak = fmaxf(peak, map.power(r, c));
    return peak;
}

struct cell_level {
    float noise;
    float threshold;
};

//! The record of a detection. \p plane gives the CPI's map_plane for a channel.
template <typename Planes>
GPURADAR_HOST_DEVICE detection describe_cell(const map_shape& shape, Planes plane, int channel,
                                             int row, int cell, cell_level level,
                                             detector_kind detector)
{
    const map_plane map = plane(channel);
    detection found{};
    found.channel = static_cast<uint16_t>(channel);
    found.detector = detector;
    found.doppler_bin = shape.first_bin + row;
    found.range_cell = shape.first_cell + cell;
    found.power = map.power(row, cell);
    found.noise = level.noise;
    found.threshold = level.threshold;
    found.neighbours[0] = cell > 0 ? map.power(row, cell - 1) : -1.0F;
    found.neighbours[1] = cell + 1 < shape.cells ? map.power(row, cell + 1) : -1.0F;
    for (int side = 0; side < 2; ++side) {
        const int beside = row + 2 * side - 1;
        const bool on_map = shape.wraps ? shape.rows > 1 : beside >= 0 && beside < shape.rows;
        found.neighbours[2 + side] = on_map ? map.power(shape.wrap(beside), cell) : -1.0F;
    }
    for (int axis = 0; axis < 2; ++axis) {
        float* ratio = found.ratios[axis];
        ratio[0] = ratio[1] = NAN;
        if (shape.monopulse && axis + 1 < shape.channels) {
            const float* sum = map.at(row, cell);
            const float* difference = plane(axis + 1).at(row, cell);
            ratio[0] = (difference[0] * sum[0] + difference[1] * sum[1]) / found.power;
            ratio[1] = (difference[1] * sum[0] - difference[0] * sum[1]) / found.power;
        }
    }
    return found;
}

//! Sets the counts of a report whose first records are written.
GPURADAR_HOST_DEVICE inline void close_report(report_header& report, uint64_t found, int capacity,
                                              bool finite)
{
    const auto room = static_cast<uint64_t>(capacity);
    report.found = finite ? found : 0;
    report.stored = report.found < room ? report.found : room;
    report.status = !finite ? status::not_finite : found > room ? status::overflowed : 0;
}

} // namespace gr::gpuradar::engine
