// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/adaptive/job.cuh"

// The two products over all snapshots, in float64, and from sm_90 on tensor cores. They read the
// samples where they lie. The order of their sums depends on a problem's shape alone, and not on
// its batch.
namespace gr::gpuradar::engine::cuda {

constexpr int band = 16;      // entries that a warp takes at once
constexpr int run_cells = 32; // and snapshots

__host__ __device__ inline int runs_in_pulse(const snapshots& where)
{
    return (where.cells + run_cells - 1) / run_cells;
}

//! sum += a·b, by a warp. A thread has rows lane / 4 and 8 more: of a, which is 16 × 4, column
//! lane % 4, and of the sum two columns from 2·(lane % 4). Of b it has [lane % 4][lane / 4].
__device__ __forceinline__ void multiply_add(double (&sum)[2][2], double a0, double a1, double b)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, "
                 "{%6}, {%0, %1, %2, %3};"
                 : "+d"(sum[0][0]), "+d"(sum[0][1]), "+d"(sum[1][0]), "+d"(sum[1][1])
                 : "d"(a0), "d"(a1), "d"(b));
#else
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int k = 0; k < 4; ++k)
#pragma unroll
        for (int i = 0; i < 4; ++i)
            sum[i / 2][i % 2] =
                fma(__shfl_sync(~0U, i < 2 ? a0 : a1, lane / 4 * 4 + k),
                    __shfl_sync(~0U, b, (lane % 4 * 2 + i % 2) * 4 + k), sum[i / 2][i % 2]);
#endif
}

//! A thread's share of a complex sum of 16 × 8.
struct complex_tile {
    double real[2][2] = {}, imaginary[2][2] = {};

    __device__ __forceinline__ void add(double2 a0, double2 a1, double2 b)
    {
        multiply_add(real, a0.x, a1.x, b.x);
        multiply_add(imaginary, a0.x, a1.x, b.y);
        multiply_add(real, a0.y, a1.y, -b.y);
        multiply_add(imaginary, a0.y, a1.y, b.x);
    }
};

__device__ __forceinline__ float2 sample_at(const problem& one, const float2* samples, int cell,
                                            bool is_wanted)
{
    return is_wanted && samples != nullptr ? __ldg(samples + cell * one.job.where.cell_step)
                                           : float2{0, 0};
}

//! Σ x·xᴴ on and under the diagonal. A block has one band by another, in one of the parts.
static __global__ void __launch_bounds__(team, 2) sum_products(const weight_job job)
{
    __shared__ double2 by_warp[team_warps][band][band];
    const problem one(job);
    if (one.skips_round())
        return;
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, part = blockIdx.x % job.parts;
    int down = 0, across = blockIdx.x / job.parts;
    while (across > down)
        across -= ++down;

    complex_tile tiles[2];
    const int runs = runs_in_pulse(job.where);
    const float2 *rows[2] = {}, *columns[2] = {};
    for (int run = part * team_warps + warp, pulse = -1; run < runs * job.where.pulses;
         run += job.parts * team_warps) {
        if (run / runs != pulse) {
            pulse = run / runs;
#pragma unroll
            for (int half = 0; half < 2; ++half) {
                rows[half] = one.samples(down * band + half * 8 + lane / 4, pulse);
                columns[half] = one.samples(across * band + half * 8 + lane / 4, pulse);
            }
        }
        const int first = (run - pulse * runs) * run_cells;
        const unsigned used = __ballot_sync(~0U, one.trains_on(first + lane));
        float2 a[2][run_cells / 4], b[2][run_cells / 4];
#pragma unroll
        for (int half = 0; half < 2; ++half) {
#pragma unroll
            for (int k = 0; k < run_cells / 4; ++k) {
                const int cell = 4 * k + lane % 4;
                a[half][k] = sample_at(one, rows[half], first + cell, used >> cell & 1U);
                b[half][k] = sample_at(one, columns[half], first + cell, used >> cell & 1U);
            }
        }
#pragma unroll
        for (int k = 0; k < run_cells / 4; ++k)
#pragma unroll
            for (int j = 0; j < 2; ++j)
                tiles[j].add({a[0][k].x, a[0][k].y}, {a[1][k].x, a[1][k].y},
                             {b[j][k].x, -b[j][k].y});
    }
#pragma unroll
    for (int value = 0; value < 8; ++value) {
        const int i = value / 4, j = value / 2 % 2, n = value % 2;
        by_warp[warp][i * 8 + lane / 4][j * 8 + lane % 4 * 2 + n] = {tiles[j].real[i][n],
                                                                     tiles[j].imaginary[i][n]};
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
static __global__ void __launch_bounds__(team, 2) whiten(const weight_job job)
{
    const problem one(job);
    const int lane = threadIdx.x % 32, run = blockIdx.x * team_warps + threadIdx.x / 32;
    const int runs = runs_in_pulse(job.where), pulse = run / runs, first = run % runs * run_cells;
    if (one.state().is_settled || pulse >= job.where.pulses)
        return;

    __shared__ const float2* rows[team_warps][team];
    for (int entry = lane; entry < min(one.size + 3, team); entry += 32)
        rows[threadIdx.x / 32][entry] = one.samples(entry, pulse);
    __syncwarp();

    double powers[run_cells / 8][2] = {};
    for (int top = 0; top < one.size; top += band) {
        complex_tile tiles[run_cells / 8];
#pragma unroll 4
        for (int step = 0; step < min(top + band, one.size); step += 4) {
            const int entry = step + lane % 4;
            const float2* samples = rows[threadIdx.x / 32][entry];
            float2 x[run_cells / 8];
#pragma unroll
            for (int n = 0; n < run_cells / 8; ++n) {
                const int cell = first + 8 * n + lane / 4;
                x[n] = sample_at(one, samples, cell, cell < job.where.cells);
            }
            const auto weight = [&](int row) {
                return row < one.size && entry <= row ? one.whitener()[row * one.size + entry]
                                                      : double2{0, 0};
            };
            const double2 a0 = weight(top + lane / 4), a1 = weight(top + 8 + lane / 4);
#pragma unroll
            for (int n = 0; n < run_cells / 8; ++n)
                tiles[n].add(a0, a1, {x[n].x, x[n].y});
        }
#pragma unroll
        for (int value = 0; value < run_cells / 2; ++value) {
            const int n = value / 4, half = value / 2 % 2, i = value % 2;
            const double real = tiles[n].real[half][i], imaginary = tiles[n].imaginary[half][i];
            powers[n][i] += real * real + imaginary * imaginary;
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
