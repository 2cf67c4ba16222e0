// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cpu/simd.h"
#include "stages/cfar/spikes.h"

namespace gr::gpuradar::engine::cpu {

//! Raises the thresholds of one map in spiky clutter. It counts only the rows that it needs.
class spike_gauge
{
public:
    explicit spike_gauge(const cfar_spec& spec)
        : d_rule(spec), d_window(spec.window), d_clippings(spec.multipliers.clippings),
          d_scales(spike_scales(spec)), d_counted(spec.input.rows), d_heights(spec.input.cells),
          d_tiles(d_rule.strips), d_sums(d_tiles.size() * spec.input.rows)
    {
    }

    void begin_map() { std::fill(d_counted.begin(), d_counted.end(), false); }

    //! Counts the rows that \p row's regions need. thresholds_of(row) gives a row's usual ones.
    template <typename Thresholds>
    void count_around(const map_plane& map, int row, Thresholds thresholds_of)
    {
        for (int down = -d_rule.row_reach; down <= d_rule.row_reach; ++down) {
            const int other = d_rule.row_beside(row, down);
            if (other < 0 || d_counted[other])
                continue;
            d_counted[other] = true;
            const float* threshold = thresholds_of(other);
            with_wide_loops([&]() GPURADAR_INLINE { count(map.at(other, 0), threshold, other); });
        }
    }

    //! The factor on a cell's threshold, once its row has been counted around.
    float raise(int row, int cell) const
    {
        return d_rule.raise(d_sums.data(), row, d_rule.strip_of(cell));
    }

    //! Raises a row's usual thresholds: \p everywhere, or in the strips where a power is over one.
    void apply(int row, const float* power, float* threshold, bool everywhere) const
    {
        for (int strip = 0; strip < d_rule.strips; ++strip) {
            const int begin = d_rule.strip_begin(strip);
            const int end = d_rule.strip_begin(strip + 1);
            if (!everywhere &&
                std::equal(power + begin, power + end, threshold + begin, std::less_equal<>()))
                continue;
            const float factor = raise(row, begin);
            std::for_each(threshold + begin, threshold + end, [=](float& each) { each *= factor; });
        }
    }

private:
    GPURADAR_INLINE void count(const float* power, const float* threshold, int row)
    {
        const spike_rule rule = d_rule; // a copy that the stores can't alias
        const int cells = rule.shape.cells;
        const float* scale = &d_scales[size_t{1} * row * d_clippings];
        float* __restrict height = d_heights.data();
        const int reach = std::min(d_window.range_reach(), cells);
        const float whole = scale[d_clippings / 2];
        for (int cell = 0; cell < cells; ++cell)
            height[cell] = power[cell] / threshold[cell] * whole;
        for (const int first : {0, cells - reach})
            for (int cell = first; cell < first + reach; ++cell)
                height[cell] =
                    power[cell] / threshold[cell] * scale[d_window.clipping(cell, cells)];
        for (int strip = 0; strip < rule.strips; ++strip) {
            const int begin = rule.strip_begin(strip);
            const int end = scale[0] > 0 ? rule.strip_begin(strip + 1) : begin;
            d_tiles[strip].cells = end - begin;
            for (int level = 0; level < level_counts::levels; ++level) {
                int over = 0;
                for (int cell = begin; cell < end; ++cell)
                    over += rule.count(height[cell], level);
                d_tiles[strip].over[level] = over;
            }
        }
        for (int strip = 0; strip < rule.strips; ++strip)
            d_sums[d_tiles.size() * row + strip] = rule.along(d_tiles.data(), strip);
    }

    spike_rule d_rule;
    design::cfar_window d_window;
    int d_clippings;
    std::vector<float> d_scales;
    std::vector<bool> d_counted; //!< by row
    std::vector<float> d_heights;
    std::vector<level_counts> d_tiles; //!< of one row
    std::vector<row_counts> d_sums;
};

} // namespace gr::gpuradar::engine::cpu
