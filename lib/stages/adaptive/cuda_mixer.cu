// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "stages/adaptive/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

constexpr int threads = 128, tile_cells = 2 * threads;

struct mix_job {
    device_cube in, weights, out;
    snapshots where;
    int beams, cells;
    unsigned tiles; //!< in a row
    bool is_stap;
};

//! A thread has two cells of \p Together beams, so that each sample is read once for them all. The
//! second may lie in the row's padding.
template <int Together>
__global__ void __launch_bounds__(threads) mix(const mix_job job)
{
    extern __shared__ float4 shared[];
    const snapshots& where = job.where;
    const int size = where.size(), first = blockIdx.y * Together;
    auto* weights = reinterpret_cast<float2(*)[Together]>(shared);
    auto* rows = reinterpret_cast<const float4**>(weights + size);
    const unsigned row = blockIdx.x / job.tiles, cpi = row / where.rows, own = row % where.rows;
    for (int at = threadIdx.x; at < size * Together; at += threads)
        weights[at / Together][at % Together] = job.weights.row<float2>(
            min(first + at % Together, job.beams - 1), job.is_stap ? row : cpi)[at / Together];
    for (int entry = threadIdx.x; entry < size; entry += threads)
        rows[entry] = job.in.row<float4>(
            entry % where.elements,
            job.is_stap ? row - own + where.row(own, 0, entry / where.elements) : row);
    __syncthreads();
    const int pair = blockIdx.x % job.tiles * threads + threadIdx.x;
    if (2 * pair >= job.cells)
        return;

    float2 sums[Together][2] = {};
#pragma unroll 8
    for (int entry = 0; entry < size; ++entry) {
        const float4 x = __ldg(rows[entry] + pair);
#pragma unroll
        for (int k = 0; k < Together; ++k) {
            const float2 w = weights[entry][k];
            accumulate(sums[k][0], {x.x, x.y}, w.x);
            accumulate(sums[k][0], {x.y, -x.x}, w.y);
            accumulate(sums[k][1], {x.z, x.w}, w.x);
            accumulate(sums[k][1], {x.w, -x.z}, w.y);
        }
    }
#pragma unroll
    for (int k = 0; k < Together; ++k) {
        const auto [a, b] = sums[k];
        if (first + k < job.beams && job.is_stap)
            job.out.row<float2>(first + k, row)[pair] = {power_of(a), power_of(b)};
        else if (first + k < job.beams)
            job.out.row<float4>(first + k, row)[pair] = {a.x, a.y, b.x, b.y};
    }
}

class device_mixer : public mixer
{
public:
    device_mixer(context gpu, mix_spec spec) : d_gpu(std::move(gpu)), d_spec(std::move(spec)) {}

    void run(const cube& in, const cube& weights, const cube& out, int cpis) override
    {
        const layout& input = d_spec.input;
        const int together = d_spec.beams == 1 ? 1 : d_spec.beams <= 4 ? 4 : 8;
        const unsigned tiles = parts_of(input.cells, tile_cells);
        launch(d_gpu,
               together == 1   ? mix<1>
               : together == 4 ? mix<4>
                               : mix<8>,
               {dim3(tiles * input.rows * cpis, parts_of(d_spec.beams, together)), threads,
                d_spec.where.size() * (together * sizeof(float2) + sizeof(void*))},
               mix_job{device_cube(in), device_cube(weights), device_cube(out), d_spec.where,
                       d_spec.beams, input.cells, tiles, input.kind == stream_kind::map});
    }

private:
    context d_gpu;
    mix_spec d_spec;
};

} // namespace

std::unique_ptr<mixer> make(const context& gpu, const mix_spec& spec)
{
    return std::make_unique<device_mixer>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
