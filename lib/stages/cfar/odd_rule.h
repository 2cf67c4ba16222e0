// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/cfar/cell.h"

namespace gr::gpuradar::engine {

//! CFAR at an odd cell, for both back ends. Its pointers are to an odd_plan's arrays.
struct odd_rule {
    const odd_cell* tables = nullptr; //!< null if no cell is odd
    const odd_window* windows = nullptr;
    const design::cell_offset* offsets = nullptr;
    odd_tables table_of{};

    GPURADAR_HOST_DEVICE odd_cell at(const map_shape& shape, int channel, int row, int cell) const
    {
        if (tables == nullptr)
            return {};
        const size_t table =
            table_of[channel < limits::zoned_beams ? channel : limits::zoned_beams - 1];
        return tables[(table * shape.rows + row) * shape.cells + cell];
    }

    //! Of any cell, which at() has found to be \p odd.
    GPURADAR_HOST_DEVICE cell_level level(const cfar_rule& rule, const map_plane& map, int row,
                                          int cell, odd_cell odd) const
    {
        if (odd.window == odd_cell::usual)
            return rule.level(map, row, cell);
        if (odd.window == odd_cell::unsearched)
            return {0.0F, INFINITY};
        const odd_window window = windows[odd.window];
        const auto train = [&](auto visit) {
            for (int i = 0; i < window.cells; ++i) {
                const design::cell_offset place = offsets[window.first + i];
                const int other = rule.shape.wrap(row + place.doppler);
                visit(map.power(other, cell + place.range) * rule.inverse_gain[other], i);
            }
        };
        const float noise = rule.row_gain[row] * (window.kind == design::cfar_kind::os
                                                      ? ranked_power(train, window.rank)
                                                      : mean(train, window));
        return {noise, noise * odd.multiplier};
    }

private:
    template <typename Train>
    GPURADAR_HOST_DEVICE static float mean(Train train, const odd_window& window)
    {
        float near = 0.0F;
        float far = 0.0F;
        train([&](float power, int index) { (index < window.nearer ? near : far) += power; });
        if (window.kind == design::cfar_kind::ca)
            return (near + far) / static_cast<float>(window.cells);
        near /= static_cast<float>(window.nearer);
        far /= static_cast<float>(window.cells - window.nearer);
        return (near > far) == (window.kind == design::cfar_kind::go) ? near : far;
    }
};

} // namespace gr::gpuradar::engine
