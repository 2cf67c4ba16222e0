// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/arithmetic.cuh"
#include "device/cuda/context.h"
#include "dsp/tables.h"

#include <algorithm>

namespace gr::gpuradar::engine::cuda {

struct launch_shape {
    dim3 blocks;
    dim3 threads;
    size_t shared_bytes = 0;
};

template <typename... Parameters, typename... Arguments>
void launch(const context& gpu, void (*kernel)(Parameters...), const launch_shape& shape,
            const Arguments&... arguments)
{
    kernel<<<shape.blocks, shape.threads, shape.shared_bytes, gpu.enter()>>>(arguments...);
    check(cudaGetLastError(), "a kernel launch");
}

//! Lets \p kernel have more than 48 KiB of shared memory. Returns false if the device hasn't
//! \p bytes. The most is asked for, since engines of different sizes share the kernel.
template <typename Kernel>
bool allow_shared_memory(const context& gpu, Kernel kernel, size_t bytes)
{
    const size_t limit = gpu.shared_memory_limit();
    if (bytes > limit)
        return false;
    gpu.enter();
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(limit)),
          "cudaFuncSetAttribute");
    return true;
}

template <typename Body>
__global__ void for_each_cell_kernel(size_t rows, int cells, Body body)
{
    const int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells)
        return;
    for (size_t row = blockIdx.y * blockDim.y + threadIdx.y; row < rows;
         row += gridDim.y * blockDim.y)
        body(static_cast<int>(blockIdx.z), row, cell);
}

//! Runs body(channel, row, cell) on the device for every cell of a cube.
template <typename Body>
void for_each_cell(const context& gpu, int channels, size_t rows, int cells, const Body& body)
{
    constexpr size_t most_blocks_in_y = 65535;
    constexpr size_t rows_per_thread = 4;
    const unsigned width = cells <= 32 ? 32 : cells <= 64 ? 64 : 128;
    const unsigned height = 256 / width;
    const dim3 blocks(parts_of<unsigned>(cells, width),
                      std::min(parts_of(rows, height * rows_per_thread), most_blocks_in_y),
                      channels);
    launch(gpu, for_each_cell_kernel<Body>, {blocks, {width, height}}, rows, cells, body);
}

//! The sum over a warp's threads, for each of them.
__device__ __forceinline__ int warp_total(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0U, value);
#else
    for (int apart = 16; apart > 0; apart /= 2)
        value += __shfl_xor_sync(~0U, value, apart);
    return value;
#endif
}

//! Σ taps[i] · the sample i rows below \p first.
__device__ __forceinline__ float2 cancel(const float2* first, size_t pitch, const float* taps,
                                         int count)
{
    float2 sum{0, 0};
    for (int i = 0; i < count; ++i)
        accumulate(sum, first[i * (pitch / sizeof(float2))], taps[i]);
    return sum;
}

//! Writes a map's cell as it is, or as power.
__device__ __forceinline__ void store_map_cell(void* row, int cell, float2 value, bool as_power)
{
    if (as_power)
        static_cast<float*>(row)[cell] = power_of(value);
    else
        static_cast<float2*>(row)[cell] = value;
}

} // namespace gr::gpuradar::engine::cuda
