// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/map_cells.h"

namespace gr::gpuradar::engine {

struct chip_spec {
    map_shape map;
    int rows;
    int cells;

    GPURADAR_HOST_DEVICE int size() const { return rows * cells; }

    //! The map's row for one that may lie off it.
    GPURADAR_HOST_DEVICE int map_row(int row) const
    {
        return map.wraps ? (row % map.rows + map.rows) % map.rows : within(row, map.rows);
    }

    GPURADAR_HOST_DEVICE static int within(int index, int count)
    {
        return index < 0 ? 0 : index < count ? index : count - 1;
    }
};

//! A plot, as far as its chip depends on it.
struct chip_query {
    int cpi; //!< within the call
    int channel;
    int row; //!< these two are near its strongest cell, until centre() has found that
    int cell;
    float power; //!< of the strongest cell
    float noise;
};

//! Moves \p query to the nearest cell that has its power. A plot that was split has a power of its
//! own, and takes the strongest cell beside it.
GPURADAR_HOST_DEVICE inline void centre(chip_query& query, const chip_spec& spec,
                                        const map_plane& map)
{
    const chip_query given = query;
    float strongest = -1.0F;
    for (int step = 0; step < 2 * spec.map.rows + 1; ++step) {
        const int row = spec.map_row(given.row + (step % 2 == 0 ? step / 2 : -(step + 1) / 2));
        for (int side = 0; side < 3; ++side) {
            const int cell = chip_spec::within(given.cell + (side < 2 ? side : -1), spec.map.cells);
            const float power = map.power(row, cell);
            const bool is_same = fabsf(power - given.power) <= 2e-6F * given.power;
            if (is_same || (step < 3 && power > strongest)) {
                strongest = power;
                query.row = row;
                query.cell = cell;
            }
            if (is_same)
                return;
        }
    }
}

//! Element \p index of a centred query's chip. It is finite, whatever the map holds.
GPURADAR_HOST_DEVICE inline float chip_value(const chip_query& query, const chip_spec& spec,
                                             const map_plane& map, int index)
{
    const int row = spec.map_row(query.row + index / spec.cells - spec.rows / 2);
    const int cell =
        chip_spec::within(query.cell + index % spec.cells - spec.cells / 2, spec.map.cells);
    return 10 * log10f(fminf(fmaxf(map.power(row, cell) / query.noise, 1e-10F), 1e30F));
}

class chip_engine
{
public:
    virtual ~chip_engine() = default;
    //! Returns when it has written a chip for each query.
    virtual void run(const cube& maps, const std::vector<chip_query>& queries, float* chips) = 0;
};

namespace cpu {
std::unique_ptr<chip_engine> make(host, const chip_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<chip_engine> make(const context& gpu, const chip_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
