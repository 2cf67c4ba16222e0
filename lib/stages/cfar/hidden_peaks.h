// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/survey.h"
#include "stages/cfar/odd_rule.h"

namespace gr::gpuradar::engine {

/*
 * Looks for the targets whose sidelobes a peak may be, in the cells that aren't searched. A
 * target's response is a product of one along range and one along Doppler. So a sidelobe's column
 * is highest in the target's row, and that row is highest at the target.
 */
class hidden_peak_finder
{
public:
    //! A peak's own column, its own row, and the rows where that column and its hidden part peak.
    static constexpr int ways = 4;

    //! The pointers of \p rule and \p odd must outlive it. It looks \p reach cells along range.
    hidden_peak_finder(const cfar_rule& rule, const odd_rule& odd, int reach)
        : d_rule(rule), d_odd(odd), d_reach(reach)
    {
    }

    //! What one of the ways finds from the peak at \p bin and \p range_cell; no power if nothing.
    GPURADAR_HOST_DEVICE design::hidden_peak find(const map_plane& map, int channel, int bin,
                                                  int range_cell, int way) const
    {
        constexpr float least_ratio = 4.0F; // no sidelobe is higher
        const map_shape& shape = d_rule.shape;
        int row = bin - shape.first_bin;
        int cell = range_cell - shape.first_cell;
        const float least = least_ratio * map.power(row, cell);
        if (way != 1)
            row = top_of_column(map, channel, cell, way != 2, row);
        if (way != 0)
            cell = top_of_row(map, channel, row, cell, least);
        if (!(map.power(row, cell) > least) || !is_hidden(channel, row, cell))
            return {};
        map_shape alone = shape;
        alone.monopulse = false;
        const detection found = describe_cell(
            alone, [&](int) { return map; }, channel, row, cell, {}, detector_kind::cfar);
        const float* beside = found.neighbours;
        if (found.power < beside[2] || found.power < beside[3])
            return {};
        return {found.doppler_bin,
                found.range_cell,
                found.power,
                {beside[0], beside[1], beside[2], beside[3]}};
    }

private:
    GPURADAR_HOST_DEVICE bool is_hidden(int channel, int row, int cell) const
    {
        return d_rule.multiplier[row * d_rule.clippings + d_rule.clippings / 2] == INFINITY ||
               d_odd.at(d_rule.shape, channel, row, cell).window == odd_cell::unsearched;
    }

    GPURADAR_HOST_DEVICE int top_of_column(const map_plane& map, int channel, int cell,
                                           bool only_hidden, int own) const
    {
        int top = own;
        float most = map.power(own, cell);
#ifdef __CUDA_ARCH__
#pragma unroll 8
#endif
        for (int row = 0; row < d_rule.shape.rows; ++row)
            if (const float power = map.power(row, cell);
                power > most && (!only_hidden || is_hidden(channel, row, cell))) {
                most = power;
                top = row;
            }
        return top;
    }

    GPURADAR_HOST_DEVICE int top_of_row(const map_plane& map, int channel, int row, int own,
                                        float most) const
    {
        int top = own;
        const int last = std::min(own + d_reach, d_rule.shape.cells - 1);
#ifdef __CUDA_ARCH__
#pragma unroll 8
#endif
        for (int cell = std::max(own - d_reach, 0); cell <= last; ++cell)
            if (const float power = map.power(row, cell);
                power > most && is_hidden(channel, row, cell)) {
                most = power;
                top = cell;
            }
        return top;
    }

    cfar_rule d_rule;
    odd_rule d_odd;
    int d_reach;
};

} // namespace gr::gpuradar::engine
