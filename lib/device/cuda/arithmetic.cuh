// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Complex arithmetic for kernels. NVRTC compiles it too, so it includes no system header.
namespace gr::gpuradar::engine::cuda {

__device__ __forceinline__ float2 operator*(float2 a, float2 b)
{
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

__device__ __forceinline__ float2 operator*(float2 a, float b) { return {a.x * b, a.y * b}; }

__device__ __forceinline__ void accumulate(float2& sum, float2 value, float weight)
{
    sum = {fmaf(value.x, weight, sum.x), fmaf(value.y, weight, sum.y)};
}

__device__ __forceinline__ float power_of(float2 a) { return a.x * a.x + a.y * a.y; }

//! Starts to bring the 128 bytes around \p address from device memory to the L2 cache.
__device__ __forceinline__ void prefetch([[maybe_unused]] const void* address)
{
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

} // namespace gr::gpuradar::engine::cuda
