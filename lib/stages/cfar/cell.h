// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/map_cells.h"
#include "stages/cfar/spec.h"

// CFAR at a single cell: the plain form that both back ends use beside their fast ones.
namespace gr::gpuradar::engine {

//! What depends only on how the ends of range clip the window.
struct cfar_clipping {
    float near_scale; //!< turns the nearer half's sum into its share of the estimate; 0 if empty
    float far_scale;
    int cells;
    int rank; //!< OS
};

//! The tables of a cfar_rule.
struct cfar_tables {
    explicit cfar_tables(const cfar_spec& spec);

    std::vector<cfar_clipping> clippings;
    std::vector<float> row_gain;
    std::vector<float> inverse_gain;
};

//! The \p rank th smallest of the powers that train(visit) visits, by a quickselect that needs no
//! storage.
template <typename Train>
GPURADAR_HOST_DEVICE float ranked_power(Train train, int rank)
{
    float low = -INFINITY;
    float high = INFINITY;
    float pivot = 0.0F;
    for (;;) {
        int under = 0;
        int equal = 0;
        float lower = pivot;
        float higher = pivot;
        train([&](float power, int) {
            under += power < pivot ? 1 : 0;
            equal += power == pivot ? 1 : 0;
            lower = power < pivot && power > low ? power : lower;
            higher = power > pivot && power < high ? power : higher;
            return true;
        });
        const float next = under >= rank ? lower : under + equal < rank ? higher : pivot;
        if (next == pivot)
            return pivot;
        (next < pivot ? high : low) = pivot;
        pivot = next;
    }
}

struct cfar_rule {
    map_shape shape;
    design::cfar_window window;
    int clippings;
    const cfar_clipping* clipping;
    const float* multiplier;
    const float* row_gain;
    const float* inverse_gain;

    //! The threshold over the estimate that levelled rows give.
    GPURADAR_HOST_DEVICE float factor(int row, int clipping_index) const
    {
        return multiplier[row * clippings + clipping_index] * row_gain[row];
    }

    //! For CA, the test cell's own range may be in either sum.
    GPURADAR_HOST_DEVICE float mean_of(float near_sum, float far_sum,
                                       const cfar_clipping& clip) const
    {
        const float near = near_sum * clip.near_scale;
        const float far = far_sum * clip.far_scale;
        if (window.kind == design::cfar_kind::go)
            return near > far ? near : far;
        if (window.kind == design::cfar_kind::so && clip.near_scale > 0 && clip.far_scale > 0)
            return near < far ? near : far;
        return near + far;
    }

    //! Calls visit(levelled power, range offset) for each training cell until it returns false.
    template <typename Visit>
    GPURADAR_HOST_DEVICE void train(const map_plane& map, int row, int cell, Visit visit) const
    {
        const int reach = window.range_reach();
        const int first = cell < reach ? -cell : -reach;
        const int last = shape.cells - 1 - cell < reach ? shape.cells - 1 - cell : reach;
        for (int down = -window.doppler_reach(); down <= window.doppler_reach(); ++down) {
            const int other = shape.wrap(row + down);
            const float level = inverse_gain[other];
            const bool guarded = down >= -window.guard_doppler && down <= window.guard_doppler;
            const int near_end = guarded ? -window.guard_range : 0;
            for (int along = first; along < near_end; ++along)
                if (!visit(map.power(other, cell + along) * level, along))
                    return;
            for (int along = guarded ? window.guard_range + 1 : 0; along <= last; ++along)
                if (!visit(map.power(other, cell + along) * level, along))
                    return;
        }
    }

    //! Adds the levelled training cells, in loops so plain that a GPU has many loads under way.
    GPURADAR_HOST_DEVICE void sum_halves(const map_plane& map, int row, int cell, float& near,
                                         float& far) const
    {
        const int first = std::max(cell - window.range_reach(), 0);
        const int last = std::min(cell + window.range_reach(), shape.cells - 1);
        const int past_own = window.kind == design::cfar_kind::ca ? 0 : 1;
        for (int down = -window.doppler_reach(); down <= window.doppler_reach(); ++down) {
            const int other = shape.wrap(row + down);
            const float level = inverse_gain[other];
            const bool guarded = down >= -window.guard_doppler && down <= window.guard_doppler;
            for (int at = first; at < cell - (guarded ? window.guard_range : 0); ++at)
                near += map.power(other, at) * level;
            for (int at = cell + (guarded ? window.guard_range + 1 : past_own); at <= last; ++at)
                far += map.power(other, at) * level;
        }
    }

    GPURADAR_HOST_DEVICE cell_level level(const map_plane& map, int row, int cell) const
    {
        const int index = window.clipping(cell, shape.cells);
        float estimate = 0.0F;
        if (window.kind == design::cfar_kind::os) {
            estimate = ranked_power([&](auto visit) { train(map, row, cell, visit); },
                                    clipping[index].rank);
        } else {
            float near = 0.0F;
            float far = 0.0F;
            if (map.is_complex)
                sum_halves({map.data, map.pitch, true}, row, cell, near, far);
            else
                sum_halves({map.data, map.pitch, false}, row, cell, near, far);
            estimate = mean_of(near, far, clipping[index]);
        }
        return {estimate * row_gain[row], estimate * factor(row, index)};
    }

    //! OS without finding the ranked value: most cells are ruled out after a few training cells.
    GPURADAR_HOST_DEVICE bool exceeds_ranked(const map_plane& map, int row, int cell,
                                             float tested) const
    {
        const int index = window.clipping(cell, shape.cells);
        const float scale = factor(row, index);
        int spare = clipping[index].cells - clipping[index].rank;
        train(map, row, cell, [&](float power, int) {
            spare -= tested > power * scale ? 0 : 1;
            return spare >= 0;
        });
        return spare >= 0;
    }
};

} // namespace gr::gpuradar::engine
