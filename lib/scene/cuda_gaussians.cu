// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/cuda_gaussians.h"

#include "device/cuda/launch.cuh"

namespace gr::gpuradar::engine::cuda {

using namespace simulation;

namespace {

constexpr unsigned block_stretches = 128;

// Both kernels have a thread for each stretch, and a row of blocks for each CPI.
struct stream_job {
    uint64_t seed;
    batch cpis;
    random_use use;
    uint64_t index;
    size_t count, stretches;
    const ziggurat* gaussian;
    const jump* jumps;
    stretch* found;
    int* block_draws;
    float* values;
};

__global__ void find_stretches(stream_job job)
{
    __shared__ int draws;
    if (threadIdx.x == 0)
        draws = 0;
    __syncthreads();
    const size_t index = size_t{blockIdx.x} * block_stretches + threadIdx.x;
    if (index < job.stretches) {
        const uint64_t cpi = job.cpis.first + uint64_t{blockIdx.y} * job.cpis.step;
        const stretch found = find_stretch(xoshiro::seeded(job.seed, cpi, job.use, job.index),
                                           job.jumps, index, *job.gaussian);
        job.found[blockIdx.y * job.stretches + index] = found;
        atomicAdd(&draws, found.draws);
    }
    __syncthreads();
    if (threadIdx.x == 0)
        job.block_draws[size_t{blockIdx.y} * gridDim.x + blockIdx.x] = draws;
}

__global__ void draw_stretches(stream_job job)
{
    __shared__ size_t earlier[block_stretches]; // each thread's share of earlier blocks' draws
    __shared__ int draws[block_stretches];
    const size_t index = size_t{blockIdx.x} * block_stretches + threadIdx.x;
    stretch own{};
    if (index < job.stretches)
        own = job.found[blockIdx.y * job.stretches + index];
    size_t share = 0;
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += block_stretches)
        share += job.block_draws[size_t{blockIdx.y} * gridDim.x + block];
    earlier[threadIdx.x] = share;
    draws[threadIdx.x] = own.draws;
    __syncthreads();

    size_t first = 0;
    for (unsigned other = 0; other < block_stretches; ++other)
        first += earlier[other] + (other < threadIdx.x ? draws[other] : 0);
    // The last stretch runs on, should there be too few.
    const size_t end =
        index + 1 == job.stretches ? job.count : std::min(first + own.draws, job.count);
    float* values = job.values + blockIdx.y * job.count;
    for (size_t n = first; n < end; ++n)
        values[n] = job.gaussian->draw(own.words);
}

} // namespace

gaussian_streams::gaussian_streams(const context& gpu, size_t count, int most_cpis)
    : d_gpu(gpu), d_count(count), d_gaussian(gpu.upload<ziggurat>(std::vector<ziggurat>(1))),
      d_values(gpu.allocate<float>(count * most_cpis))
{
    const std::vector<jump> jumps = stretch_jumps(count);
    d_stretches = jumps.size();
    d_blocks = static_cast<unsigned>(parts_of<size_t>(d_stretches, block_stretches));
    d_jumps = gpu.upload<jump>(jumps);
    d_found = gpu.allocate<stretch>(d_stretches * most_cpis);
    d_block_draws = gpu.allocate<int>(size_t{d_blocks} * most_cpis);
}

const float* gaussian_streams::draw(uint64_t seed, const batch& cpis, random_use use,
                                    uint64_t index)
{
    const stream_job job{seed,
                         cpis,
                         use,
                         index,
                         d_count,
                         d_stretches,
                         d_gaussian.get(),
                         d_jumps.get(),
                         d_found.get(),
                         d_block_draws.get(),
                         d_values.get()};
    const launch_shape shape{dim3(d_blocks, cpis.count), block_stretches};
    launch(d_gpu, find_stretches, shape, job);
    launch(d_gpu, draw_stretches, shape, job);
    return d_values.get();
}

} // namespace gr::gpuradar::engine::cuda
