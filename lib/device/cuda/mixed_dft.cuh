// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/block_fft.cuh"

// DFTs in one thread, of a power of two times 1, 3 or 5 points.
namespace gr::gpuradar::engine::cuda {

//! Sets two outputs of an odd DFT: even ∓ j·odd.
__device__ __forceinline__ void mirror_pair(float2 even, float2 odd, float2& low, float2& high)
{
    low = {even.x + odd.y, even.y - odd.x};
    high = {even.x - odd.y, even.y + odd.x};
}

template <int N>
__device__ __forceinline__ void odd_dft(float2 (&v)[N])
{
    static_assert(N == 1 || N == 3 || N == 5);
    // cos and sin of 2π·k/N, for k up to N/2
    constexpr float cosine[] = {1.0F, N == 3 ? -0.5F : 0.30901699437494742F, -0.80901699437494742F};
    constexpr float sine[] = {0.0F, N == 3 ? 0.86602540378443865F : 0.95105651629515357F,
                              0.58778525229247313F};
    const float2 first = v[0];
    float2 sums[N / 2 + 1];
    float2 differences[N / 2 + 1];
#pragma unroll
    for (int n = 1; n <= N / 2; ++n) {
        sums[n] = {v[n].x + v[N - n].x, v[n].y + v[N - n].y};
        differences[n] = {v[n].x - v[N - n].x, v[n].y - v[N - n].y};
        accumulate(v[0], sums[n], 1.0F);
    }
#pragma unroll
    for (int k = 1; k <= N / 2; ++k) {
        float2 even = first;
        float2 odd{0.0F, 0.0F};
#pragma unroll
        for (int n = 1; n <= N / 2; ++n) {
            const int turn = n * k % N;
            accumulate(even, sums[n], cosine[2 * turn < N ? turn : N - turn]);
            accumulate(odd, differences[n], 2 * turn < N ? sine[turn] : -sine[N - turn]);
        }
        mirror_pair(even, odd, v[k], v[N - k]);
    }
}

//! By the prime-factor algorithm, which needs no twiddles between factors that share no divisor.
template <int N>
__device__ __forceinline__ void mixed_dft(float2 (&v)[N])
{
    constexpr int twos = N & -N;
    constexpr int odd = N / twos;
    float2 grid[odd][twos];
#pragma unroll
    for (int a = 0; a < twos; ++a) {
        float2 column[odd];
#pragma unroll
        for (int b = 0; b < odd; ++b)
            column[b] = v[(a * odd + b * twos) % N];
        odd_dft(column);
#pragma unroll
        for (int b = 0; b < odd; ++b)
            grid[b][a] = column[b];
    }
#pragma unroll
    for (int b = 0; b < odd; ++b)
        dft<twos>(grid[b]);
#pragma unroll
    for (int k = 0; k < N; ++k)
        v[k] = grid[k % odd][k % twos];
}

} // namespace gr::gpuradar::engine::cuda
