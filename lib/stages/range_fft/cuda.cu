// SPDX-License-Identifier: GPL-3.0-or-later
// The range FFT in one kernel: conversion, window and FFT cross device memory once.
#include "device/cuda/launch.cuh"
#include "device/cuda/range_transform.h"
#include "device/cuda/stored_samples.cuh"
#include "device/cuda/twiddles.cuh"
#include "device/function_engine.h"
#include "stages/range_fft/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct sweep_job {
    device_cube in, out;
    sample_type type;
    sweep_weights sweep;
    const float2* twiddles;
    int output_cells;
    unsigned rows;
};

template <int N, int E>
__global__ void __launch_bounds__(row_fft_threads<N, E>, row_fft_blocks<N, E>)
    transform_sweeps(const sweep_job job)
{
    constexpr int threads = N / E;
    extern __shared__ float2 shared[];
    const int t = threadIdx.x % threads;
    const unsigned member = threadIdx.x / threads;
    const unsigned row = blockIdx.x * (row_fft_threads<N, E> / threads) + member;
    // Idle threads still take part in the barriers.
    const unsigned read = min(row, job.rows - 1);
    const void* from = job.in.row<void>(blockIdx.y, read);
    const float2 mean = mean_of(job.sweep, blockIdx.y * job.rows + read);

    float2 v[E];
    with_samples(job.type, from, [&](auto sample) {
#pragma unroll
        for (int k = 0; k < E; ++k)
            v[k] = sample(t + k * threads);
    });
#pragma unroll
    for (int k = 0; k < E; ++k)
        v[k] = weighed(job.sweep, v[k], mean, t + k * threads);
    block_fft<N, E>(v, t, job.twiddles,
                    padded_exchange<N, E>{shared + member * padded_exchange<N, E>::size});

    float2* to = job.out.row<float2>(blockIdx.y, row) + t;
    const int wanted = row < job.rows ? job.output_cells - t : 0;
#pragma unroll
    for (int k = 0; k < E; ++k)
        if (k * threads < wanted)
            to[k * threads] = {v[k].x, v[k].y * job.sweep.output_sign};
}

constexpr unsigned mean_warps = 4;

//! A warp for each sweep.
__global__ void __launch_bounds__(32 * mean_warps)
    take_means(const device_cube in, sample_type type, int cells, unsigned rows, float2* means)
{
    const unsigned row = blockIdx.x * mean_warps + threadIdx.y;
    if (row >= rows)
        return;
    float2 sum{0.0F, 0.0F};
    with_samples(type, in.row<void>(blockIdx.y, row), [&](auto sample) {
        for (int cell = threadIdx.x; cell < cells; cell += 32)
            accumulate(sum, sample(cell), 1.0F);
    });
    for (int apart = 16; apart > 0; apart /= 2)
        accumulate(sum, {__shfl_xor_sync(~0U, sum.x, apart), __shfl_xor_sync(~0U, sum.y, apart)},
                   1.0F);
    if (threadIdx.x == 0)
        means[blockIdx.y * rows + row] = {sum.x / cells, sum.y / cells};
}

//! Null unless the sweeps have N samples.
template <int N, int E>
std::unique_ptr<transform> make_of_length(const context& gpu, const range_fft_spec& spec,
                                          const sweep_weights& sweep)
{
    constexpr unsigned sweeps = row_fft_threads<N, E> * E / N; // in a block
    if (spec.input.cells != N)
        return nullptr;
    const auto twiddles = gpu.upload<float2>(twiddle_table(N, E));
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const unsigned rows = spec.input.rows * cpis.count;
        launch(gpu, transform_sweeps<N, E>,
               {dim3(parts_of(rows, sweeps), spec.input.channels), dim3(row_fft_threads<N, E>),
                padded_exchange<N, E>::size * sizeof(float2) * sweeps},
               sweep_job{device_cube(in), device_cube(out), spec.input.type, sweep, twiddles.get(),
                         spec.output_cells, rows});
    });
}

std::unique_ptr<transform> make_fft(const context& gpu, const range_fft_spec& spec,
                                    const sweep_weights& sweep)
{
    for (const auto maker :
         {make_of_length<64, 8>, make_of_length<128, 16>, make_of_length<256, 16>,
          make_of_length<512, 16>, make_of_length<1024, 32>, make_of_length<2048, 16>,
          make_of_length<4096, 16>})
        if (auto made = maker(gpu, spec, sweep))
            return made;
    return make(gpu, range_transform_spec{spec.input, {}, sweep, spec.output_cells, spec.max_cpis});
}

} // namespace

std::unique_ptr<transform> make(const context& gpu, const range_fft_spec& spec)
{
    const layout& input = spec.input;
    const auto weights = gpu.upload<float2>(to_floats(spec.weights));
    const auto means =
        spec.remove_mean
            ? gpu.allocate<float2>(size_t{1} * input.channels * input.rows * spec.max_cpis)
            : nullptr;
    const std::shared_ptr<transform> fft =
        make_fft(gpu, spec,
                 {weights.get(), means.get(), spec.conjugates_input ? -1.0F : 1.0F,
                  spec.conjugates_output ? -1.0F : 1.0F});
    return function_engine(
        [gpu, input, weights, means, fft](const cube& in, const cube& out, const batch& cpis) {
            const unsigned rows = input.rows * cpis.count;
            if (means)
                launch(gpu, take_means,
                       {dim3(parts_of(rows, mean_warps), input.channels), dim3(32, mean_warps)},
                       device_cube(in), input.type, input.cells, rows, means.get());
            fft->run(in, out, cpis);
        });
}

} // namespace gr::gpuradar::engine::cuda
