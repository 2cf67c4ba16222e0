// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/arithmetic.cuh"

/*
 * A forward FFT of N points held in the registers of N/E threads. Thread t has the elements
 * t + k·N/E, before and after. It is a Stockham FFT: each pass is a DFT of E points (fewer in the
 * last) within a thread, and threads trade elements through shared memory between passes.
 * NVRTC compiles it too, so it includes no system header.
 */
namespace gr::gpuradar::engine::cuda {

//! cos(π·k/16) for k from −8 to 16.
__device__ constexpr double cos_sixteenths(int k)
{
    constexpr double quarter[] = {1.0,
                                  0.98078528040323044,
                                  0.92387953251128676,
                                  0.83146961230254524,
                                  0.70710678118654752,
                                  0.55557023301960222,
                                  0.38268343236508977,
                                  0.19509032201612827,
                                  0.0};
    return k < 0 ? quarter[-k] : k <= 8 ? quarter[k] : -quarter[16 - k];
}

//! even ± odd·exp(−jπ·K/16). Factoring out the larger of cosine and sine leaves six FMAs.
template <int K>
__device__ __forceinline__ void butterfly(float2 even, float2 odd, float2& sum, float2& difference)
{
    constexpr double cosine = cos_sixteenths(K);
    constexpr double sine = cos_sixteenths(K - 8);
    constexpr bool by_cosine = K <= 4 || K >= 12;
    constexpr float scale = by_cosine ? cosine : sine;
    constexpr float slope = (by_cosine ? sine : cosine) / scale; // so that only one rounding counts
    float2 turned = by_cosine ? odd : float2{odd.y, -odd.x};
    if constexpr (K != 0 && K != 8) {
        turned = by_cosine ? float2{fmaf(odd.y, slope, odd.x), fmaf(odd.x, -slope, odd.y)}
                           : float2{fmaf(odd.x, slope, odd.y), fmaf(odd.y, slope, -odd.x)};
    }
    sum = {fmaf(turned.x, scale, even.x), fmaf(turned.y, scale, even.y)};
    difference = {fmaf(turned.x, -scale, even.x), fmaf(turned.y, -scale, even.y)};
}

template <int N, int I = 0>
__device__ __forceinline__ void join_halves(const float2* even, const float2* odd, float2* v)
{
    if constexpr (I < N / 2) {
        butterfly<I * 32 / N>(even[I], odd[I], v[I], v[I + N / 2]);
        join_halves<N, I + 1>(even, odd, v);
    }
}

//! A DFT of up to 32 points in one thread. With \p Padded, the second half of them are zeros.
template <int N, bool Padded = false>
__device__ __forceinline__ void dft(float2* v)
{
    if constexpr (N == 2 && Padded) {
        v[1] = v[0];
    } else if constexpr (N > 1) {
        float2 even[N / 2];
        float2 odd[N / 2];
#pragma unroll
        for (int i = 0; i < N / 2; ++i) {
            even[i] = v[2 * i];
            odd[i] = v[2 * i + 1];
        }
        dft<N / 2, Padded>(even);
        dft<N / 2, Padded>(odd);
        join_halves<N>(even, odd, v);
    }
}

//! Whether a pass's table has every twiddle. Errors in twiddles are the same in each pulse, so MTD
//! adds them up: exact ones keep a 100 dB target out of far thresholds. But the table must fit L1.
__host__ __device__ constexpr bool has_all_twiddles(int radix, int done)
{
    return radix * done <= 4096;
}

//! v[r] *= w^r. The table has w, w², w³ … or only w, w², w⁴ …, \p Done apart.
template <int R, int Done>
__device__ __forceinline__ void twiddle(float2* v, const float2* __restrict__ table)
{
    float2 w[R];
#pragma unroll
    for (int r = 1, base = 1, bit = 0; r < R; ++r) {
        if (r == 2 * base) {
            base = r;
            ++bit;
        }
        if constexpr (has_all_twiddles(R, Done))
            w[r] = __ldg(table + (r - 1) * Done);
        else
            w[r] = r == base ? __ldg(table + bit * Done) : w[base] * w[r - base];
        v[r] = v[r] * w[r];
    }
}

//! The threads of a block that has one FFT along a row, or several short ones.
template <int N, int E>
constexpr int row_fft_threads = N / E > 128 ? N / E : 128;

//! How many of those blocks must fit a multiprocessor. That leaves 64 registers for 16 elements and
//! 128 for 32, which hold the FFT without spilling.
template <int N, int E>
constexpr int row_fft_blocks = (E > 16 ? 512 : 1024) / row_fft_threads<N, E>;

//! The shared memory of one FFT along a row, padded by an element in every E against bank
//! conflicts.
template <int N, int E>
struct padded_exchange {
    static constexpr int size = N + N / E;
    float2* data;

    __device__ float2& at(unsigned a, unsigned b) const { return data[a + a / E + b + b / E]; }
    __device__ void sync() const { N / E <= 32 ? __syncwarp() : __syncthreads(); }
};

//! The shared memory of W FFTs down neighbouring columns, element by element.
template <int W>
struct interleaved_exchange {
    float2* data;

    __device__ float2& at(int a, int b) const { return data[(a + b) * W]; }
    __device__ void sync() const { __syncthreads(); }
};

/*!
 * \p Exchange has sync(), and at(a, b) for the shared element a + b, where b is a constant.
 * \p Padded says that the second half of the points are zeros. \p InUse says that other threads may
 * still be reading the shared memory.
 */
template <int N, int E, bool Padded = false, bool InUse = false, int Done = 1, typename Exchange>
__device__ __forceinline__ void block_fft(float2 (&v)[E], int t, const float2* twiddles,
                                          const Exchange& shared)
{
    constexpr int threads = N / E;
    constexpr int radix = N / Done < E ? N / Done : E;
    constexpr int dfts = E / radix;
#pragma unroll
    for (int b = 0; b < dfts; ++b) {
        float2 u[radix];
#pragma unroll
        for (int r = 0; r < radix; ++r)
            u[r] = v[b + r * dfts];
        if constexpr (Done > 1)
            twiddle<radix, Done>(u, twiddles + ((t + b * threads) & (Done - 1)));
        dft<radix, Padded>(u);
#pragma unroll
        for (int r = 0; r < radix; ++r)
            v[b + r * dfts] = u[r];
    }
    if constexpr (Done * radix < N) {
        const int first = (t & ~(Done - 1)) * radix + (t & (Done - 1));
        if constexpr (InUse)
            shared.sync();
#pragma unroll
        for (int r = 0; r < E; ++r)
            shared.at(first, r * Done) = v[r];
        shared.sync();
#pragma unroll
        for (int k = 0; k < E; ++k)
            v[k] = shared.at(t, k * threads);
        constexpr int used = Done > 1 ? (radix - 1) * Done : 0;
        static_assert(has_all_twiddles(radix, Done), "only the last pass may have a short table");
        block_fft<N, E, false, true, Done * radix>(v, t, twiddles + used, shared);
    }
}

//! Multiplies block_fft's result by \p spectrum, and takes the unscaled inverse FFT.
template <int N, int E, typename Exchange>
__device__ __forceinline__ void filter_and_invert(float2 (&v)[E], int t, const float2* spectrum,
                                                  const float2* twiddles, const Exchange& shared)
{
    // Swapping real and imaginary parts around a forward FFT makes it an inverse one.
#pragma unroll
    for (int k = 0; k < E; ++k) {
        const float2 product = v[k] * __ldg(spectrum + t + k * (N / E));
        v[k] = {product.y, product.x};
    }
    block_fft<N, E, false, true>(v, t, twiddles, shared);
#pragma unroll
    for (int k = 0; k < E; ++k)
        v[k] = {v[k].y, v[k].x};
}

} // namespace gr::gpuradar::engine::cuda
