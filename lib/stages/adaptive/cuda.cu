// SPDX-License-Identifier: GPL-3.0-or-later
// Every round of training is queued for a whole batch, and a problem that has settled skips the
// rest, so nothing returns to the host. In these kernels a block of threads has one problem.
#include "device/function_engine.h"
#include "stages/adaptive/products.cuh"
#include "stages/adaptive/spec.h"

#include <cuComplex.h>
#include <cub/block/block_scan.cuh>

namespace gr::gpuradar::engine::cuda {

namespace {

constexpr int most_shared_entries = 48;

__device__ double2 scaled(double2 a, double factor) { return {a.x * factor, a.y * factor}; }
__device__ double2 times_conjugate(double2 a, double2 b) { return cuCmul(a, cuConj(b)); }

__device__ double warp_sum(double value)
{
    for (int apart = 1; apart < 32; apart *= 2)
        value += __shfl_xor_sync(~0U, value, apart);
    return value;
}

//! The value of that rank, found by all of a block's threads.
__device__ double block_ranked(const double* values, int count, int rank)
{
    __shared__ double found;
    for (int i = threadIdx.x; i < count; i += team)
        if (rank_of(i, count, [&](int other) { return values[other]; }) == rank)
            found = values[i];
    __syncthreads();
    return found;
}

//! A Hermitian matrix as L·D·Lᴴ, with ones on L's diagonal. Only D and the inverse of L are kept.
class factors
{
public:
    __device__ explicit factors(const problem& one) : d_size(one.size), d_pitch(d_size | 1)
    {
        __shared__ double2 shared[most_shared_entries * (most_shared_entries | 1)];
        d_data = d_size <= most_shared_entries
                     ? shared
                     : one.job.spare_matrices + one.index * d_size * d_pitch;
    }

    //! Takes the matrix whose lower triangle is value(i, j).
    template <typename Value>
    __device__ void set(Value value) const
    {
        for_lower_triangle(0, [&](int i, int j) { at(i, j) = value(i, j); });
    }

    //! Factors it, with \p least added to its diagonal. Returns whether it is positive.
    __device__ bool compute(double least) const
    {
        __syncthreads();
        if (static_cast<int>(threadIdx.x) < d_size)
            at(threadIdx.x, threadIdx.x).x += least;
        __syncthreads();
        for (int k = 0; k < d_size; ++k) {
            if (!(pivot(k) > 0))
                return false;
            // A step reads only column k, and writes only later ones.
            for_lower_triangle(k + 1, [&, scale = -__drcp_rn(pivot(k))](int i, int j) {
                const double2 share = scaled(at(i, k), scale);
                if (j > k)
                    at(i, j) = cuCadd(at(i, j), times_conjugate(share, at(j, k)));
                else
                    at(j, i) = j == k ? share : cuCfma(share, at(j, k), at(j, i));
            });
        }
        return true;
    }

    __device__ double pivot(int i) const { return at(i, i).x; }
    __device__ double2 inverse(int i, int j) const { return i == j ? double2{1, 0} : at(j, i); }

    //! From row \p first on. It ends at a barrier.
    template <typename Body>
    __device__ void for_lower_triangle(int first, Body body) const
    {
        for (int i = first + threadIdx.x / 16; i < d_size; i += team / 16)
            for (int j = threadIdx.x % 16; j <= i; j += 16)
                body(i, j);
        __syncthreads();
    }

private:
    __device__ double2& at(int i, int j) const { return d_data[i * d_pitch + j]; }

    int d_size, d_pitch;
    double2* d_data;
};

__global__ void __launch_bounds__(team) factor_covariance(const weight_job job)
{
    const problem one(job);
    if (one.skips_round())
        return;
    const factors matrix(one);
    const int size = one.size, kept = one.kept();
    double2* covariance = one.covariance();
    matrix.set([&](int i, int j) {
        double2 sum{0, 0};
#pragma unroll 16
        for (int part = 0; part < job.parts; ++part)
            sum = cuCadd(sum, one.sum(part)[i * size + j]);
        sum = scaled({sum.x, i == j ? 0.0 : sum.y}, 1.0 / kept / job.where.pulses);
        covariance[j * size + i] = cuConj(sum);
        return covariance[i * size + j] = sum;
    });
    double largest = 0.0, spoilt = 0.0; // turns to NaN with any power that isn't finite
    for (int i = 0; i < size; ++i) {
        largest = fmax(largest, matrix.pivot(i));
        spoilt += 0.0 * matrix.pivot(i);
    }
    const bool has_factors = largest + spoilt > 0 && matrix.compute(least_pivot * largest);
    if (threadIdx.x == 0)
        one.state() = {kept, !has_factors, has_factors ? largest : 0.0};
    if (has_factors)
        matrix.for_lower_triangle(0, [&](int i, int j) {
            one.whitener()[i * size + j] = scaled(matrix.inverse(i, j), rsqrt(matrix.pivot(i)));
            if (j == 0)
                one.pivots()[i] = matrix.pivot(i);
        });
}

//! The value that has \p rank of the others over it. Negative ones don't count. The rest are in the
//! order of their bits, so it is found a byte at a time. A thread reads only the values whose index
//! is its own, modulo the team.
__device__ float from_the_top(const float* values, int count, int rank)
{
    using scan = cub::BlockScan<int, team>;
    __shared__ typename scan::TempStorage storage;
    __shared__ int counts[team], next_byte, next_rank;
    unsigned found = 0;
    for (int shift = 24; shift >= 0; shift -= 8) {
        counts[threadIdx.x] = 0;
        __syncthreads();
        for (int i = threadIdx.x; i < count; i += team)
            if (const unsigned bits = __float_as_uint(values[i]) >> shift; bits >> 8 == found)
                atomicAdd(counts + bits % 256, values[i] >= 0 ? 1 : 0);
        __syncthreads();
        const int byte = team - 1 - threadIdx.x, own = counts[byte];
        int over = 0;
        scan(storage).ExclusiveSum(own, over);
        if (over <= rank && rank < over + own) {
            next_byte = byte;
            next_rank = rank - over;
        }
        __syncthreads();
        found = found << 8 | next_byte;
        rank = next_rank;
    }
    return __uint_as_float(found);
}

//! Leaves out the cells that stand out.
__global__ void __launch_bounds__(team) censor(const weight_job job)
{
    __shared__ float powers[most_training_cells]; // negative for one that is left out
    __shared__ short dominant[most_training_cells];
    __shared__ int dominants, standing_out;
    const problem one(job);
    const progress before = one.state();
    if (before.is_settled)
        return;
    const int cells = job.where.cells;
    if (threadIdx.x == 0)
        dominants = standing_out = 0;
#pragma unroll 4
    for (int cell = threadIdx.x; cell < cells; cell += team) {
        double power = 0.0;
#pragma unroll 8
        for (int pulse = 0; pulse < job.where.pulses; ++pulse)
            power += one.powers(pulse)[cell];
        powers[cell] = one.trains_on(cell) ? fmaxf(static_cast<float>(power), 0.0F) : -1.0F;
    }
    const float median = from_the_top(powers, cells, (before.kept - 1) / 2);
    const double limit = job.where.outlier * median;
    for (int cell = threadIdx.x; cell < cells; cell += team)
        if (limit > 0 && powers[cell] > limit) {
            if (job.where.dominates(powers[cell], median, before.kept))
                dominant[atomicAdd(&dominants, 1)] = static_cast<short>(cell);
            powers[cell] = -1.0F;
            atomicAdd(&standing_out, 1);
        }
    __syncthreads();

    int kept = before.kept - standing_out, reach = dominants > 0 ? job.where.echo_cells : 0;
    const auto is_near = [&](int cell) {
        bool near = false;
        for (int i = 0; i < dominants; ++i)
            near |= abs(cell - dominant[i]) <= reach;
        return near;
    };
    for (; reach > 0; reach /= 2) {
        int lost = 0;
        for (int cell = threadIdx.x; cell < cells + static_cast<int>(threadIdx.x); cell += team)
            lost += __syncthreads_count(cell < cells && powers[cell] >= 0 && is_near(cell));
        if (kept - lost >= job.where.fewest_cells()) {
            kept -= lost;
            break;
        }
    }
    for (int cell = threadIdx.x; cell < cells; cell += team)
        one.left_out()[cell] = powers[cell] < 0 || is_near(cell);
    if (threadIdx.x == 0)
        one.state() = {kept, kept == before.kept, before.largest};
}

//! The one that rank(count, live) names, of the first \p count threads' values. A dead one is 0.
template <typename Rank>
__device__ double team_ranked(double value, int count, Rank rank)
{
    __shared__ double values[team]; // as many as adaptive_weights::most_weights
    __syncthreads();
    values[threadIdx.x] = value;
    const int live = __syncthreads_count(static_cast<int>(threadIdx.x) < count && value > 0);
    return live == 0 ? 0.0 : block_ranked(values, count, rank(count, live));
}

//! Also sets \p broken, by element.
__device__ double noise_of(const problem& one, bool* broken)
{
    const snapshots& where = one.job.where;
    const int i = threadIdx.x, middle = where.bins / 2 * where.elements + i;
    const auto pivot = [&](int entry) {
        return one.pivots()[entry] > live_pivot * one.state().largest ? one.pivots()[entry] : 0.0;
    };
    const double usual = team_ranked(i < where.elements ? pivot(middle) : 0.0, where.elements,
                                     [](int size, int live) { return median_rank(size, live); });
    if (i < where.elements)
        broken[i] =
            one.covariance()[middle * one.size + middle].x < one.job.broken_shares[i] * usual;
    __syncthreads();
    const double own =
        i < one.size && !broken[i % where.elements]
            ? pivot(i) / one.job.noise_pivots[one.own * where.bins + i / where.elements]
            : 0.0;
    return team_ranked(own, one.size, [](int size, int live) { return noise_rank(size, live); });
}

//! The lower triangle of the covariance with its loading.
__device__ double2 loaded(const problem& one, double noise, const bool* broken, int i, int j)
{
    const int bins = one.job.where.bins, elements = one.job.where.elements;
    const double2 value = one.covariance()[i * one.size + j];
    if (i % elements != j % elements)
        return value;
    const double2* shape = one.job.noise_shape + one.own * bins * bins;
    const double2 added = scaled(shape[i / elements * bins + j / elements],
                                 noise * loading_for(one.job.loading, broken[i % elements]));
    return cuCadd(value, added);
}

//! By one warp.
__device__ void solve(const problem& one, const factors& matrix, int beam)
{
    const weight_job& job = one.job;
    const int size = one.size, lane = threadIdx.x % 32;
    const double2* steering = job.steering + (size_t{1} * one.own * job.beams + beam) * size;
    double2 *w = one.weights(beam), *halfway = w + size;
    for (int i = lane; i < size; i += 32) {
        double2 sum{0, 0};
#pragma unroll 8
        for (int j = 0; j <= i; ++j)
            sum = cuCfma(matrix.inverse(i, j), steering[j], sum);
        halfway[i] = scaled(sum, 1 / matrix.pivot(i));
    }
    __syncwarp();
    for (int j = lane; j < size; j += 32) {
        double2 sum{0, 0};
#pragma unroll 8
        for (int i = j; i < size; ++i)
            sum = cuCfma(cuConj(matrix.inverse(i, j)), halfway[i], sum);
        w[j] = sum;
    }
    __syncwarp();
    double gain = 0.0, passed = 0.0; // of the steering vector, or with STAP of the snapshots
    for (int i = lane; i < size; i += 32) {
        gain += times_conjugate(steering[i], job.quiescent[beam * size + i]).x;
        double2 given = job.is_stap ? double2{0, 0} : steering[i];
#pragma unroll 8
        for (int j = 0; j < (job.is_stap ? size : 0); ++j)
            given = cuCfma(cuConj(one.covariance()[j * size + i]), w[j], given);
        passed += times_conjugate(given, w[i]).x;
    }
    const double ratio = warp_sum(gain) / warp_sum(passed);
    const double scale = job.is_stap ? sqrt(ratio) : ratio;
    __syncwarp();
    for (int i = lane; i < size; i += 32)
        w[i] = scaled(w[i], isfinite(scale) ? scale : 0.0);
}

__global__ void __launch_bounds__(team, 2) find_weights(const weight_job job)
{
    const problem one(job);
    const factors matrix(one);
    __shared__ bool broken[team];
    const double noise = one.state().largest > 0 ? noise_of(one, broken) : 0.0;
    if (noise > 0)
        matrix.set([&](int i, int j) { return loaded(one, noise, broken, i, j); });
    const bool adapts = noise > 0 && matrix.compute(least_pivot * one.state().largest);
    for (int beam = threadIdx.x / 32; beam < job.beams && adapts; beam += team_warps)
        solve(one, matrix, beam);
    for (int at = threadIdx.x; at < job.beams * one.size && !adapts; at += team)
        one.weights(at / one.size)[at % one.size] = job.quiescent[at];
    if (threadIdx.x == 0)
        job.noises[one.index] = adapts ? noise : 0.0;
}

//! With STAP, all of a CPI's rows get the median one's level of noise.
__global__ void __launch_bounds__(team) write_weights(const weight_job job, const device_cube out)
{
    const problem one(job);
    const int count = job.where.problems;
    const double median = block_ranked(job.noises + size_t{blockIdx.z} * count, count, count / 2);
    const double level = job.is_stap && job.noises[one.index] > 0 ? sqrt(median) : 1.0;
    for (int at = threadIdx.x; at < job.beams * one.size; at += team) {
        const double2 weight = scaled(one.weights(at / one.size)[at % one.size], level);
        out.row<float2>(at / one.size, one.index)[at % one.size] = cuComplexDoubleToFloat(weight);
    }
}

//! Makes MVDR's snapshots, as rows of their own.
struct cancel_pulses {
    device_cube in, out;
    snapshots where;

    __device__ void operator()(int element, size_t row, int cell) const
    {
        const size_t first = row / where.pulses * where.rows + where.row(0, row % where.pulses, 0);
        const auto at = [&](int later) {
            return in.row<float2>(element, first + later)[cell * where.cell_step];
        };
        const float2 a = at(0), b = at(1), c = at(2);
        out.row<float2>(element, row)[cell] = {cancelled(a.x, b.x, c.x), cancelled(a.y, b.y, c.y)};
    }
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const weight_spec& spec)
{
    const snapshots where = spec.where;
    const size_t problems = size_t{1} * spec.max_cpis * where.problems, size = where.size();
    const int bands = parts_of(where.size(), band), pairs = bands * (bands + 1) / 2;
    const int run_blocks = parts_of(runs_in_pulse(where) * where.pulses, team_warps);
    std::vector<std::shared_ptr<void>> held;
    const auto hold = [&](auto memory) {
        held.push_back(memory);
        return memory.get();
    };
    weight_job job{};
    job.where = where;
    job.beams = static_cast<int>(spec.beams.size());
    job.parts = std::clamp(16 / (pairs * where.problems), 1, run_blocks); // enough to fill a card
    job.is_stap = spec.is_stap();
    job.loading = spec.loading;
    job.quiescent = hold(gpu.upload<double2>(spec.quiescent));
    job.noise_shape = hold(gpu.upload<double2>(spec.noise_shape));
    job.steering = hold(gpu.upload<double2>(spec.steering));
    job.noise_pivots = hold(gpu.upload<double>(spec.noise_pivots));
    job.broken_shares = hold(gpu.upload<double>(spec.broken_shares));
    if (where.cancels) {
        job.in.pitch = round_up(where.cells * sizeof(float2), 128);
        job.in.channel_stride = job.in.pitch * where.pulses * spec.max_cpis;
        job.in.data = hold(gpu.allocate<std::byte>(job.in.channel_stride * where.elements));
        job.where.rows = where.pulses;
        job.where.cell_step = 1;
        job.where.cancels = false;
    }
    job.states = hold(gpu.allocate<progress>(problems));
    job.sums = hold(gpu.allocate<double2>(problems * job.parts * size * size));
    job.covariances = hold(gpu.allocate<double2>(problems * size * size));
    job.whiteners = hold(gpu.allocate<double2>(problems * size * size));
    if (size > most_shared_entries)
        job.spare_matrices = hold(gpu.allocate<double2>(problems * size * (size | 1)));
    job.weights = hold(gpu.allocate<double2>(problems * job.beams * 2 * size));
    job.powers = hold(gpu.allocate<double>(problems * where.pulses * where.cells));
    job.left_out = hold(gpu.allocate<bool>(problems * where.cells));
    job.pivots = hold(gpu.allocate<double>(problems * size));
    job.noises = hold(gpu.allocate<double>(problems));

    return function_engine([gpu, where, planned = job, held, pairs,
                            run_blocks](const cube& in, const cube& out, const batch& cpis) {
        weight_job job = planned;
        if (where.cancels)
            for_each_cell(gpu, where.elements, size_t{1} * where.pulses * cpis.count, where.cells,
                          cancel_pulses{device_cube(in), job.in, where});
        else
            job.in = device_cube(in);
        const auto grid = [&](int blocks) {
            return launch_shape{dim3(blocks, job.where.problems, cpis.count), team};
        };
        for (; job.round <= censoring_rounds; ++job.round) {
            launch(gpu, sum_products, grid(pairs * job.parts), job);
            launch(gpu, factor_covariance, grid(1), job);
            if (job.round < censoring_rounds) {
                launch(gpu, whiten, grid(run_blocks), job);
                launch(gpu, censor, grid(1), job);
            }
        }
        launch(gpu, find_weights, grid(1), job);
        launch(gpu, write_weights, grid(1), job, device_cube(out));
    });
}

} // namespace gr::gpuradar::engine::cuda
