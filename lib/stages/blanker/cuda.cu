// SPDX-License-Identifier: GPL-3.0-or-later
// The blanker's steps, each as a kernel.
#include "device/cuda/launch.cuh"
#include "stages/blanker/mending.h"
#include "stages/blanker/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

using blanking::tile_search;
using counter = unsigned long long; // as atomicAdd takes it

static_assert(sizeof(std::atomic<uint64_t>) == sizeof(counter));

struct copy_parts {
    device_cube in, out;

    __device__ void operator()(int channel, size_t row, int part) const
    {
        out.row<float4>(channel, row)[part] = in.row<const float4>(channel, row)[part];
    }
};

struct measure_tiles {
    tile_search search;
    device_cube in;

    __device__ void operator()(int, size_t row, int tile) const
    {
        search.measure(in, row / search.shape.rows, row % search.shape.rows, tile);
    }
};

//! A warp for each tile of a CPI.
struct find_usual_levels {
    tile_search search;

    __device__ void operator()(int, size_t column, int lane) const
    {
        const int tiles = search.shape.tiles(), rows = search.shape.rows;
        search.find_usual(column / tiles, column % tiles, [=](const float* levels, float limit) {
            int count = 0;
            for (int pulse = lane; pulse < rows; pulse += 32)
                count += levels[pulse] < limit ? 1 : 0;
            return warp_total(count);
        });
    }
};

struct judge_tiles {
    tile_search search;
    size_t first_counted; // row
    counter* blanked;

    __device__ void operator()(int, size_t row, int tile) const
    {
        if (search.judge(row / search.shape.rows, row % search.shape.rows, tile) &&
            row >= first_counted)
            atomicAdd(blanked, static_cast<counter>(search.shape.width(tile)));
    }
};

struct mend_tiles {
    tile_search search;
    device_cube in, out;

    __device__ void operator()(int, size_t row, int tile) const
    {
        const size_t cpi = row / search.shape.rows;
        const auto pulse = static_cast<int>(row % search.shape.rows);
        if (search.hits[search.place(cpi, pulse, tile)] != 0)
            blanking::tile_mender<device_cube>(search, in, cpi, pulse, tile).mend(out);
    }
};

// Writes the totals to pinned memory, so that the host can read them without waiting.
__global__ void show_totals(counter* shown, counter samples, const counter* blanked)
{
    shown[0] = samples;
    shown[1] = *blanked;
}

class batch_blanker : public transform
{
public:
    batch_blanker(const context& gpu, const blanker_spec& spec)
        : d_gpu(gpu), d_tally(spec.tally), d_blanked(gpu.allocate<counter>(1)),
          d_shown(allocate_pinned(gpu.device, 2 * sizeof(counter)))
    {
        const size_t columns = size_t{1} * spec.max_cpis * spec.shape.tiles();
        const size_t tiles = columns * spec.shape.rows;
        d_levels = gpu.allocate<float>(2 * (tiles + columns));
        d_hits = gpu.allocate<uint8_t>(tiles);
        float* usual = d_levels.get() + 2 * tiles;
        d_search = {spec.shape, spec.threshold,  d_levels.get(), d_levels.get() + tiles,
                    usual,      usual + columns, d_hits.get()};
        d_tally->samples = {d_shown, new (d_shown.get()) std::atomic<uint64_t>(0)};
        d_tally->blanked = {d_shown,
                            new (d_shown.get() + sizeof(counter)) std::atomic<uint64_t>(0)};
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const blanking::tiling& shape = d_search.shape;
        const device_cube from(in);
        const device_cube to(out);
        const size_t rows = size_t{1} * shape.rows * cpis.count;
        const size_t skipped = size_t{1} * shape.rows * d_tally->skipped(cpis);
        for_each_cell(d_gpu, shape.channels, rows, parts_of(shape.cells * shape.parts, 4),
                      copy_parts{from, to});
        for_each_cell(d_gpu, 1, rows, shape.tiles(), measure_tiles{d_search, from});
        for_each_cell(d_gpu, 1, size_t{1} * cpis.count * shape.tiles(), 32,
                      find_usual_levels{d_search});
        for_each_cell(d_gpu, 1, rows, shape.tiles(),
                      judge_tiles{d_search, skipped, d_blanked.get()});
        for_each_cell(d_gpu, 1, rows, shape.tiles(), mend_tiles{d_search, from, to});
        d_samples += (rows - skipped) * shape.cells;
        launch(d_gpu, show_totals, {1, 1}, reinterpret_cast<counter*>(d_shown.get()), d_samples,
               d_blanked.get());
    }

private:
    context d_gpu;
    std::shared_ptr<blanker_tally> d_tally;
    std::shared_ptr<counter> d_blanked;
    std::shared_ptr<std::byte> d_shown;
    std::shared_ptr<float> d_levels;
    std::shared_ptr<uint8_t> d_hits; // freed first, which waits for the kernels
    tile_search d_search{};
    counter d_samples = 0;
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const blanker_spec& spec)
{
    return std::make_unique<batch_blanker>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
