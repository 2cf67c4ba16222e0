// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/collector.cuh"
#include "stages/cfar/cell.h"
#include "stages/cfar/spikes.h"

// CFAR in spiky clutter. A threshold is only ever raised, so the usual search runs first, and these
// kernels take out the hits that no longer stand. Rows that are far from every hit cost nothing.
namespace gr::gpuradar::engine::cuda {

struct spike_job {
    map_batch maps;
    cfar_rule usual;
    spike_rule rule;
    hit_list hits;
    const float* scales;
    level_counts* tiles;
    row_counts* sums;
    float* raises;
    bool everywhere; //!< the thresholds or the mask are wanted

    //! The index of a row among all of the batch's, as the hits' counts have it.
    __device__ size_t row_index(int cpi, int channel, int row) const
    {
        return size_t{hits.rows_per_cpi} * cpi + hits.rows_per_map * channel + row;
    }

    __device__ float raise_at(int cpi, int channel, int row, int cell) const
    {
        return raises[row_index(cpi, channel, row) * rule.strips + rule.strip_of(cell)];
    }

    //! Whether a hit of the usual search is still one.
    __device__ bool stands(int cpi, int channel, int row, int cell) const
    {
        const float raise = raise_at(cpi, channel, row, cell);
        const map_plane map = maps.plane(cpi, channel);
        return raise == 1.0F ||
               map.power(row, cell) > usual.level(map, row, cell).threshold * raise;
    }
};

constexpr int tile_warps = 8;

//! A warp for each tile.
static __global__ void __launch_bounds__(32 * tile_warps) count_tiles(const spike_job job)
{
    const spike_rule& rule = job.rule;
    const int channel = blockIdx.y;
    const int cpi = blockIdx.z;
    const int thread = threadIdx.x;
    const unsigned tile = blockIdx.x * tile_warps + threadIdx.y;
    const int row = tile / rule.strips;
    const int strip = tile % rule.strips;
    if (row >= rule.shape.rows)
        return;
    bool needed = job.everywhere;
    for (int down = thread - rule.row_reach; down <= rule.row_reach; down += 32)
        if (const int other = rule.row_beside(row, down); other >= 0)
            needed |= job.hits.counts[job.row_index(cpi, channel, other)] != 0;
    if (__ballot_sync(~0U, needed) == 0)
        return;

    const map_plane map = job.maps.plane(cpi, channel);
    const float* scale = job.scales + size_t{1} * row * job.usual.clippings;
    const int begin = rule.strip_begin(strip);
    const int end = scale[0] > 0 ? rule.strip_begin(strip + 1) : begin;
    level_counts counts{};
    counts.cells = end - begin;
    for (int cell = begin + thread; cell < end; cell += 32) {
        const float height = map.power(row, cell) / job.usual.level(map, row, cell).threshold *
                             scale[job.usual.window.clipping(cell, rule.shape.cells)];
#pragma unroll
        for (int level = 0; level < level_counts::levels; ++level)
            counts.over[level] += rule.count(height, level);
    }
#pragma unroll
    for (int level = 0; level < level_counts::levels; ++level)
        counts.over[level] = warp_total(counts.over[level]);
    if (thread == 0)
        job.tiles[job.row_index(cpi, channel, row) * rule.strips + strip] = counts;
}

//! Gives Body's at(cpi, channel, row, column) the form that for_each_cell() calls.
template <typename Body>
struct by_map_row {
    Body body;

    __device__ void operator()(int channel, size_t batch_row, int column) const
    {
        const int rows = body.job.rule.shape.rows;
        body.at(static_cast<unsigned>(batch_row) / rows, channel,
                static_cast<unsigned>(batch_row) % rows, column);
    }
};

//! The sums of rows that weren't counted are stale, and are never read.
struct sum_tiles {
    spike_job job;

    __device__ void at(int cpi, int channel, int row, int strip) const
    {
        const size_t first = job.row_index(cpi, channel, row) * job.rule.strips;
        job.sums[first + strip] = job.rule.along(job.tiles + first, strip);
    }
};

struct find_raises {
    spike_job job;

    __device__ void at(int cpi, int channel, int row, int strip) const
    {
        const size_t index = job.row_index(cpi, channel, row);
        const int strips = job.rule.strips;
        if (job.everywhere || job.hits.counts[index] != 0)
            job.raises[index * strips + strip] =
                job.rule.raise(job.sums + (index - row) * strips, row, strip);
    }
};

struct drop_hits {
    spike_job job;

    __device__ void at(int cpi, int channel, int row, int word) const
    {
        const size_t index = job.row_index(cpi, channel, row);
        unsigned& bits = job.hits.bits[index * job.hits.words_per_row + word];
        unsigned dropped = 0;
        for (unsigned left = bits; left != 0; left &= left - 1)
            if (const int bit = __ffs(left) - 1; !job.stands(cpi, channel, row, 32 * word + bit))
                dropped |= 1U << bit;
        if (dropped == 0)
            return;
        bits &= ~dropped;
        atomicAdd(job.hits.counts + index, 0U - __popc(dropped));
    }
};

struct raise_outputs {
    spike_job job;
    device_cube mask, threshold;

    __device__ void at(int cpi, int channel, int row, int cell) const
    {
        const size_t output_row = size_t{1} * cpi * job.rule.shape.rows + row;
        if (threshold.data != nullptr)
            threshold.row<float>(channel, output_row)[cell] *=
                job.raise_at(cpi, channel, row, cell);
        if (mask.data != nullptr && mask.row<uint8_t>(channel, output_row)[cell] != 0)
            mask.row<uint8_t>(channel, output_row)[cell] =
                job.stands(cpi, channel, row, cell) ? 1 : 0;
    }
};

//! The level of a record that stands.
struct raised_level {
    spike_job job;

    __device__ cell_level operator()(int cpi, int channel, int row, int cell) const
    {
        cell_level level = job.usual.level(job.maps.plane(cpi, channel), row, cell);
        level.threshold *= job.raise_at(cpi, channel, row, cell);
        return level;
    }
};

class spike_gauge
{
public:
    spike_gauge(const context& gpu, const cfar_spec& spec)
        : d_rule(spec), d_scales(gpu.upload<float>(spike_scales(spec)))
    {
        const size_t tiles =
            size_t{1} * spec.max_cpis * spec.input.searched * spec.input.rows * d_rule.strips;
        d_tiles = gpu.allocate<level_counts>(tiles);
        d_sums = gpu.allocate<row_counts>(tiles);
        d_raises = gpu.allocate<float>(tiles);
    }

    spike_job job(const map_batch& maps, const cfar_rule& usual, const hit_list& hits,
                  const detector_outputs& out) const
    {
        const bool everywhere = !out.mask.channel.empty() || !out.threshold.channel.empty();
        return {maps,          usual,        d_rule,         hits,      d_scales.get(),
                d_tiles.get(), d_sums.get(), d_raises.get(), everywhere};
    }

    //! Queues the job behind the usual search, which has written any mask and thresholds.
    static void sift(const context& gpu, const spike_job& job, const detector_outputs& out,
                     int cpis)
    {
        const map_shape& shape = job.rule.shape;
        const int strips = job.rule.strips;
        const auto for_each = [&](int columns, auto body) {
            for_each_cell(gpu, shape.searched, size_t{1} * shape.rows * cpis, columns,
                          by_map_row<decltype(body)>{body});
        };
        launch(gpu, count_tiles,
               {dim3(parts_of(shape.rows * strips, tile_warps), shape.searched, cpis),
                dim3(32, tile_warps)},
               job);
        for_each(strips, sum_tiles{job});
        for_each(strips, find_raises{job});
        for_each(static_cast<int>(job.hits.words_per_row), drop_hits{job});
        if (job.everywhere)
            for_each(shape.cells,
                     raise_outputs{job, device_cube(out.mask), device_cube(out.threshold)});
    }

private:
    spike_rule d_rule;
    std::shared_ptr<float> d_scales;
    std::shared_ptr<level_counts> d_tiles;
    std::shared_ptr<row_counts> d_sums;
    std::shared_ptr<float> d_raises;
};

} // namespace gr::gpuradar::engine::cuda
