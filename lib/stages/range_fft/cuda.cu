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
    const float* window;
    const float2* twiddles;
    int output_cells;
    unsigned rows;
    bool mirrored;
};

template <int N, int E>
__global__ void __launch_bounds__(row_fft_threads<N, E>, (E > 16 ? 512 : 1024) / row_fft_threads<N, E>)
    transform_sweeps(const sweep_job job)
{
    constexpr int threads = N / E;
    extern __shared__ float2 shared[];
    const int t = threadIdx.x % threads;
    const unsigned member = threadIdx.x / threads;
    const unsigned row = blockIdx.x * (row_fft_threads<N, E> / threads) + member;
    // Idle threads still take part in the barriers.
    const void* from = job.in.row<void>(blockIdx.y, min(row, job.rows - 1));

    float2 v[E];
    with_samples(job.type, from, [&](auto sample) {
#pragma unroll
        for (int k = 0; k < E; ++k)
            v[k] = sample(t + k * threads);
    });
    // The conjugate of the FFT, mirrored, is the FFT of the conjugate.
    const float sign = job.mirrored ? -1.0F : 1.0F;
#pragma unroll
    for (int k = 0; k < E; ++k)
        v[k] = float2{v[k].x, v[k].y * sign} * __ldg(job.window + t + k * threads);
    block_fft<N, E>(v, t, job.twiddles,
                    padded_exchange<N, E>{shared + member * padded_exchange<N, E>::size});

    float2* to = job.out.row<float2>(blockIdx.y, row) + t;
    const int wanted = row < job.rows ? job.output_cells - t : 0;
#pragma unroll
    for (int k = 0; k < E; ++k)
        if (k * threads < wanted)
            to[k * threads] = {v[k].x, v[k].y * -sign};
}

//! Null unless the sweeps have N samples.
template <int N, int E>
std::unique_ptr<transform> make_of_length(const context& gpu, const range_fft_spec& spec)
{
    constexpr unsigned sweeps = row_fft_threads<N, E> * E / N; // in a block
    if (spec.input.cells != N)
        return nullptr;
    const auto window = gpu.upload<float>(to_floats(spec.window));
    const auto twiddles = gpu.upload<float2>(twiddle_table(N, E));
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const unsigned rows = spec.input.rows * cpis.count;
        launch(gpu, transform_sweeps<N, E>,
               {dim3(parts_of(rows, sweeps), spec.input.channels), dim3(row_fft_threads<N, E>),
                padded_exchange<N, E>::size * sizeof(float2) * sweeps},
               sweep_job{device_cube(in), device_cube(out), spec.input.type, window.get(),
                         twiddles.get(), spec.output_cells, rows, spec.mirrored});
    });
}

} // namespace

std::unique_ptr<transform> make(const context& gpu, const range_fft_spec& spec)
{
    for (const auto maker : {make_of_length<64, 8>, make_of_length<128, 16>, make_of_length<256, 16>,
                             make_of_length<512, 16>, make_of_length<1024, 32>,
                             make_of_length<2048, 16>, make_of_length<4096, 16>})
        if (auto made = maker(gpu, spec))
            return made;
    return make(gpu,
                range_transform_spec{
                    spec.input, {}, spec.window, spec.output_cells, spec.mirrored, spec.max_cpis});
}

} // namespace gr::gpuradar::engine::cuda
