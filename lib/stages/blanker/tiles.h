// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

/*
 * Finds interference, for both back ends. A tile is a few cells of one window, on all channels. It
 * has two levels: its power, and its change from the pulses beside it, which shows interference
 * that is weaker than clutter. It is hit if either is far over its median in the CPI.
 */
namespace gr::gpuradar::engine::blanking {

//! The shape of a CPI, and its tiles. The last tile of a window also has the cells left over.
struct tiling {
    static constexpr int tile_cells = 8;
    static constexpr int least_rows = 4;

    int channels, rows, cells;
    int parts; //!< the floats in a sample: 1 if it is real, else 2

    GPURADAR_HOST_DEVICE int tiles() const { return std::max(cells / tile_cells, 1); }
    GPURADAR_HOST_DEVICE int begin(int tile) const { return tile * tile_cells; }
    GPURADAR_HOST_DEVICE int end(int tile) const
    {
        return tile + 1 == tiles() ? cells : begin(tile + 1);
    }
    GPURADAR_HOST_DEVICE int width(int tile) const { return end(tile) - begin(tile); }
    //! These two give the tile beside it, or itself at the window's end.
    GPURADAR_HOST_DEVICE int nearer(int tile) const { return std::max(tile - 1, 0); }
    GPURADAR_HOST_DEVICE int farther(int tile) const { return std::min(tile + 1, tiles() - 1); }
};

//! The steps of the search, each of which must finish for a CPI before the next begins. A \c cpi
//! is counted from the first of a call.
struct tile_search {
    tiling shape;
    float threshold;
    float* powers; //!< these two and \c hits are [CPI][tile][row]
    float* changes;
    float* usual_powers; //!< these two are [CPI][tile]
    float* usual_changes;
    uint8_t* hits;

    GPURADAR_HOST_DEVICE size_t column(size_t cpi, int tile) const
    {
        return cpi * shape.tiles() + tile;
    }

    GPURADAR_HOST_DEVICE size_t place(size_t cpi, int pulse, int tile) const
    {
        return column(cpi, tile) * shape.rows + pulse;
    }

    //! A tile's change is from the more alike of two other pulses, so that a hit in one of them
    //! doesn't count against it.
    template <typename Cube>
    GPURADAR_HOST_DEVICE void measure(const Cube& in, size_t cpi, int pulse, int tile) const
    {
        const size_t row = cpi * shape.rows + pulse;
        const size_t one = pulse == 0 ? row + 2 : row - 1;
        const size_t other = pulse + 1 == shape.rows ? row - 2 : row + 1;
        const int end = shape.end(tile) * shape.parts;
        float power = 0.0F;
        float from_one = 0.0F;
        float from_other = 0.0F;
        for (int channel = 0; channel < shape.channels; ++channel) {
            const float* own = in.template row<const float>(channel, row);
            const float* first = in.template row<const float>(channel, one);
            const float* second = in.template row<const float>(channel, other);
            for (int n = shape.begin(tile) * shape.parts; n < end; ++n) {
                power += own[n] * own[n];
                from_one += (own[n] - first[n]) * (own[n] - first[n]);
                from_other += (own[n] - second[n]) * (own[n] - second[n]);
            }
        }
        const size_t at = place(cpi, pulse, tile);
        powers[at] = power / shape.width(tile);
        changes[at] = std::min(from_one, from_other) / shape.width(tile);
    }

    //! below(levels, limit) counts the pulses whose level is under the limit.
    template <typename Below>
    GPURADAR_HOST_DEVICE void find_usual(size_t cpi, int tile, Below below) const
    {
        constexpr float least_change = 1e-7F; // of the power, so that rounding is no change
        const size_t at = column(cpi, tile);
        const float power = usual_powers[at] = median(powers + at * shape.rows, below);
        usual_changes[at] =
            std::max(median(changes + at * shape.rows, below), least_change * power);
    }

    //! Returns whether the tile is hit. The tiles beside one that is over its limit are hit too,
    //! as they may have the ends of its pulse. A NaN or an infinity is spared, so that the
    //! detectors find it.
    GPURADAR_HOST_DEVICE bool judge(size_t cpi, int pulse, int tile) const
    {
        const size_t at = place(cpi, pulse, tile);
        const bool is_hit = powers[at] <= std::numeric_limits<float>::max() &&
                            (is_over(cpi, pulse, shape.nearer(tile)) || is_over(cpi, pulse, tile) ||
                             is_over(cpi, pulse, shape.farther(tile)));
        hits[at] = is_hit ? 1 : 0;
        return is_hit;
    }

private:
    //! The usual levels of the tiles beside it count too, since an echo's edge may move into it.
    GPURADAR_HOST_DEVICE bool is_over(size_t cpi, int pulse, int tile) const
    {
        const auto limit = [&](const float* usual) {
            const float* first = usual + column(cpi, 0);
            return threshold * std::max(first[tile], std::max(first[shape.nearer(tile)],
                                                              first[shape.farther(tile)]));
        };
        const size_t at = place(cpi, pulse, tile);
        return powers[at] > limit(usual_powers) || changes[at] > limit(usual_changes);
    }

    //! The lower median of a level over the pulses. It is built a bit at a time, which needs no
    //! memory, and works because positive floats have the order of their bits.
    template <typename Below>
    GPURADAR_HOST_DEVICE float median(const float* levels, Below below) const
    {
        uint32_t bits = 0;
        float found = 0.0F;
        for (uint32_t bit = 1U << 30U; bit != 0; bit >>= 1U) {
            const uint32_t tried = bits | bit;
            float trial = 0.0F;
            memcpy(&trial, &tried, sizeof trial);
            if (2 * below(levels, trial) < shape.rows) {
                bits = tried;
                found = trial;
            }
        }
        return found;
    }
};

} // namespace gr::gpuradar::engine::blanking
