// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/adaptive/job.cuh"

// The two products over all snapshots, in float64 and on tensor cores. They read the samples where
// they lie. The order of their sums depends on a problem's shape alone, and not on its batch.
namespace gr::gpuradar::engine::cuda {

constexpr int band = 16;      // entries that a warp takes at once
constexpr int run_cells = 32; // and snapshots

__host__ __device__ inline int runs_in_pulse(const snapshots& where)
{
    return (where.cells + run_cells - 1) / run_cells;
}

//! sum += a·b, by a warp. A thread has a[lane / 4][lane % 4] of 8 × 4, b[lane % 4][lane / 4] of
//! 4 × 8, and sum[lane / 4][2·(lane % 4)] with the value after it.
__device__ __forceinline__ void multiply_add(double (&sum)[2], double a, double b)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sum[0]), "+d"(sum[1])
                 : "d"(a), "d"(b));
#else
    const int lane = threadIdx.x % 32;
    for (int k = 0; k < 4; ++k)
        for (int i = 0; i < 2; ++i)
            sum[i] = fma(__shfl_sync(~0U, a, lane / 4 * 4 + k),
                         __shfl_sync(~0U, b, (lane % 4 * 2 + i) * 4 + k), sum[i]);
#endif
}

//! A thread's share of a complex sum of 8 × 8.
struct complex_tile {
    double real[2] = {}, imaginary[2] = {};

    __device__ __forceinline__ void add(double2 a, double2 b)
    {
        multiply_add(real, a.x, b.x);
        multiply_add(imaginary, a.x, b.y);
        multiply_add(real, -a.y, b.y);
        multiply_add(imaginary, a.y, b.x);
    }
};

__device__ __forceinline__ float2 sample_at(const problem& one, const float2* samples, int cell,
                                            bool is_wanted)
{
    return is_wanted && samples != nullptr ? __ldg(samples + cell * one.job.where.cell_step)
                                           : float2{0, 0};
}

//! Σ x·xᴴ on and under the diagonal. A block has one band by another, in one of the parts.
static __global__ void __launch_bounds__(team) sum_products(const weight_job job)
{
    __shared__ double2 by_warp[team_warps][band][band];
    const problem one(job);
    if (one.skips_round())
        return;
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, part = blockIdx.x % job.parts;
    int down = 0, across = blockIdx.x / job.parts;
    while (across > down)
        across -= ++down;

    complex_tile tiles[2][2];
    const int runs = runs_in_pulse(job.where);
    for (int run = part * team_warps + warp; run < runs * job.where.pulses;
         run += job.parts * team_warps) {
        float2 a[2][run_cells / 4], b[2][run_cells / 4];
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            const float2* rows = one.samples(down * band + half * 8 + lane / 4, run / runs);
            const float2* columns = one.samples(across * band + half * 8 + lane / 4, run / runs);
#pragma unroll
            for (int k = 0; k < run_cells / 4; ++k) {
                const int cell = run % runs * run_cells + 4 * k + lane % 4;
                a[half][k] = sample_at(one, rows, cell, one.trains_on(cell));
                b[half][k] = sample_at(one, columns, cell, one.trains_on(cell));
            }
        }
#pragma unroll
        for (int k = 0; k < run_cells / 4; ++k)
#pragma unroll
            for (int tile = 0; tile < 4; ++tile)
                if (const int i = tile / 2, j = tile % 2; j <= i || across < down)
                    tiles[i][j].add({a[i][k].x, a[i][k].y}, {b[j][k].x, -b[j][k].y});
    }
#pragma unroll
    for (int value = 0; value < 8; ++value) {
        const int i = value / 4, j = value / 2 % 2, n = value % 2;
        by_warp[warp][i * 8 + lane / 4][j * 8 + lane % 4 * 2 + n] = {tiles[i][j].real[n],
                                                                     tiles[i][j].imaginary[n]};
    }
    __syncthreads();
    const int i = threadIdx.x / band, j = threadIdx.x % band;
    double2 sum{0, 0};
    for (const auto& each : by_warp)
        sum = {sum.x + each[i][j].x, sum.y + each[i][j].y};
    if (const int row = down * band + i, column = across * band + j;
        row < one.size && column <= row)
        one.sum(part)[row * one.size + column] = sum;
}

//! Each snapshot's power behind the whitener. A warp has one run.
static __global__ void __launch_bounds__(team) whiten(const weight_job job)
{
    const problem one(job);
    const int lane = threadIdx.x % 32, run = blockIdx.x * team_warps + threadIdx.x / 32;
    const int runs = runs_in_pulse(job.where), pulse = run / runs, first = run % runs * run_cells;
    if (one.state().is_settled || pulse >= job.where.pulses)
        return;

    double powers[run_cells / 8][2] = {};
    for (int top = 0; top < one.size; top += band) {
        complex_tile tiles[2][run_cells / 8];
#pragma unroll 2
        for (int step = 0; step < min(top + band, one.size); step += 4) {
            const int entry = step + lane % 4;
            const float2* samples = one.samples(entry, pulse);
            float2 x[run_cells / 8];
#pragma unroll
            for (int n = 0; n < run_cells / 8; ++n) {
                const int cell = first + 8 * n + lane / 4;
                x[n] = sample_at(one, samples, cell, cell < job.where.cells);
            }
#pragma unroll
            for (int half = 0; half < 2; ++half) {
                const int row = top + half * 8 + lane / 4;
                if (step >= top + half * 8 + 8)
                    continue;
                const double2 a = row < one.size && entry <= row
                                      ? one.whitener()[row * one.size + entry]
                                      : double2{0, 0};
#pragma unroll
                for (int n = 0; n < run_cells / 8; ++n)
                    tiles[half][n].add(a, {x[n].x, x[n].y});
            }
        }
#pragma unroll
        for (int value = 0; value < run_cells / 2; ++value) {
            const int n = value / 4, i = value % 2;
            const complex_tile& tile = tiles[value / 2 % 2][n];
            powers[n][i] += tile.real[i] * tile.real[i] + tile.imaginary[i] * tile.imaginary[i];
        }
    }
#pragma unroll
    for (int value = 0; value < run_cells / 4; ++value) {
        double power = powers[value / 2][value % 2];
        for (int apart = 4; apart < 32; apart *= 2)
            power += __shfl_xor_sync(~0U, power, apart);
        if (const int cell = first + value / 2 * 8 + lane * 2 + value % 2;
            lane < 4 && cell < job.where.cells)
            one.powers(pulse)[cell] = power;
    }
}

} // namespace gr::gpuradar::engine::cuda
