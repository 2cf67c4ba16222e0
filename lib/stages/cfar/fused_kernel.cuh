// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/block_fft.cuh"
#include "stages/cfar/fused_job.cuh"

/*
 * MTD and CFAR in one kernel, which NVRTC compiles for a chain's sizes.
 *
 * A block marches along range, 16 cells a step. For the Doppler FFT, a thread has 16 points of one
 * cell. For CFAR it has one Doppler row, and keeps the window's sums in its registers from step to
 * step. The map is written, for the records and for other readers, but the search never reads it.
 *
 * A cell's sums only add, and in an order that is the same wherever it lies. So its result depends
 * neither on the block that has it nor on how lanes share the range.
 */
namespace gr::gpuradar::engine::cuda {

//! Gives back what it was given \p Cells calls ago. Once unrolled, it moves nothing.
template <int Cells>
struct delay {
    float held[Cells] = {};

    __device__ __forceinline__ float operator()(float newest)
    {
        const float oldest = held[0];
#pragma unroll
        for (int i = 1; i < Cells; ++i)
            held[i - 1] = held[i];
        held[Cells - 1] = newest;
        return oldest;
    }
};

template <>
struct delay<0> {
    __device__ __forceinline__ float operator()(float newest) const { return newest; }
};

//! The sum of the last \p Cells values, in at most 2·log2(Cells) additions.
template <int Cells>
struct window_sum {
    window_sum<Cells % 2 == 1 ? Cells - 1 : Cells / 2> part;
    delay<Cells % 2 == 1 ? 1 : Cells / 2> earlier;

    __device__ __forceinline__ float operator()(float newest)
    {
        const float sum = part(newest);
        return (Cells % 2 == 1 ? newest : sum) + earlier(sum);
    }
};

template <>
struct window_sum<1> {
    __device__ __forceinline__ float operator()(float newest) const { return newest; }
};

template <>
struct window_sum<0> {
    __device__ __forceinline__ float operator()(float /*newest*/) const { return 0.0F; }
};

//! One range cell, as the thread of one Doppler row sees it.
struct column_powers {
    float own;
    float whole; //!< the levelled sum over the window's rows
    float outer; //!< and over those outside the guard
};

//! CA, GO or SO along one row. Given a column, it tests the one that is the window's reach earlier.
template <typename S>
struct mean_test {
    static constexpr bool halves = S::kind != fused_kind::ca;
    static constexpr int beside = S::train_doppler == 0 ? 0
                                  : halves              ? S::guard_range
                                                        : 2 * S::guard_range + 1;

    delay<S::reach> tested;
    window_sum<S::train_range> training;
    window_sum<beside> guarding;
    delay<beside> before_guard;
    delay<S::reach + S::guard_range + 1 - beside> to_near;
    delay<halves && (beside > 0) ? S::train_range : 0> to_far;

    template <bool Clipped>
    __device__ __forceinline__ bool exceeds(const column_powers& newest, float2 scale)
    {
        float far = training(newest.whole);
        float near = before_guard(far);
        if constexpr (beside > 0) {
            const float guard = guarding(newest.outer);
            near += guard;
            if constexpr (halves)
                far += to_far(guard);
        }
        near = to_near(near);
        const float power = tested(newest.own);
        if constexpr (!halves)
            return power > (near + far) * scale.x;
        // Where both scales are equal, these two forms round alike.
        const auto chosen = [](float a, float b) {
            return S::kind == fused_kind::go ? fmaxf(a, b) : fminf(a, b);
        };
        return power >
               (Clipped ? chosen(near * scale.x, far * scale.y) : chosen(near, far) * scale.x);
    }
};

//! OS along one row, by counting the training cells that are under the tested one.
template <typename S>
struct rank_test {
    static constexpr int cells = 2 * S::reach;
    delay<cells> row;

    __device__ rank_test()
    {
#pragma unroll
        for (float& each : row.held)
            each = off_the_map();
    }

    __device__ static float off_the_map() { return 3.402823466e38F; }

    template <bool Clipped>
    __device__ __forceinline__ bool exceeds(const column_powers& newest, float2 scale)
    {
        const float limit = fminf(row.held[S::reach] * scale.x, off_the_map());
        float under = newest.own < limit ? 1.0F : 0.0F;
#pragma unroll
        for (int i = 0; i < cells; ++i)
            if (i < S::train_range || i > S::reach + S::guard_range)
                under += row.held[i] < limit ? 1.0F : 0.0F;
        row(newest.own);
        return under >= scale.y;
    }
};

template <typename S, bool Ranked = S::kind == fused_kind::os>
struct row_test : mean_test<S> {
    __device__ static float off_the_map() { return 0.0F; }
};

template <typename S>
struct row_test<S, true> : rank_test<S> {
};

//! A step's powers in shared memory, as four planes of four cells. Neither the FFT's threads nor
//! the rows' then meet in a bank.
template <int Rows>
struct power_tile {
    float* data;

    __device__ float& at(int row, int cell) const
    {
        return data[cell / 4 * fused_plane(Rows) + row * 4 + cell % 4];
    }

    __device__ float4 four_at(int row, int cell) const
    {
        return *reinterpret_cast<const float4*>(&at(row, cell));
    }
};

//! The search of one Doppler row.
template <typename S>
struct row_search {
    static constexpr int reach = S::train_doppler + S::guard_doppler;

    row_test<S> test;
    float levels[2 * reach + 1];
    float2 whole_scale;
    float spoilt = 0.0F; //!< turns to NaN with any power that isn't finite
    int row;

    __device__ row_search(const fused_job& job, int own_row) : row(own_row)
    {
#pragma unroll
        for (int i = 0; i <= 2 * reach; ++i)
            levels[i] = job.inverse_gains[(row + i - reach) & (S::bins - 1)];
        whole_scale = scale_at(job, S::reach);
    }

    //! The table is by the window's shape, numbered as cfar_window::clipping() has it.
    __device__ float2 scale_at(const fused_job& job, int cell) const
    {
        const int from_end = cell - (job.cells - job.clippings);
        const int shape = cell < S::reach ? max(cell, 0) : max(from_end, S::reach);
        return __ldg(job.scales + min(shape, job.clippings - 1) * S::bins + row);
    }

    __device__ __forceinline__ void load(power_tile<S::bins> tile, int cell,
                                         column_powers (&columns)[4]) const
    {
#pragma unroll
        for (int i = 0; i <= 2 * reach; ++i) {
            const float4 four = tile.four_at((row + i - reach) & (S::bins - 1), cell);
            const float powers[] = {four.x, four.y, four.z, four.w};
            const bool guarded = i >= S::train_doppler && i <= 2 * reach - S::train_doppler;
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                column_powers& column = columns[j];
                float& sum = guarded ? column.whole : column.outer;
                sum = reach == 0 ? powers[j] : fmaf(powers[j], levels[i], sum);
                if (i == reach)
                    column.own = powers[j];
                if (i == 2 * reach && !guarded)
                    column.whole += column.outer;
            }
        }
    }

    //! Takes the 16 cells from \p first. Bit j of the result is for cell first + j − S::reach.
    //! Unless \p Clipped, all of the windows are whole.
    template <bool Clipped>
    __device__ __forceinline__ unsigned step(const fused_job& job, power_tile<S::bins> tile,
                                             int first)
    {
        unsigned hits = 0;
#pragma unroll
        for (int four = 0; four < fused_step; four += 4) {
            column_powers columns[4] = {};
            load(tile, four, columns);
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                const int cell = first + four + j;
                const bool on_map = !Clipped || cell < job.cells;
                const column_powers newest =
                    on_map ? columns[j] : column_powers{test.off_the_map(), 0.0F, 0.0F};
                spoilt = fmaf(newest.own, 0.0F, spoilt);
                if (test.template exceeds<Clipped>(newest, Clipped ? scale_at(job, cell - S::reach)
                                                                   : whole_scale))
                    hits |= 1U << (four + j);
            }
        }
        return hits;
    }
};

//! Canceller, window and FFT of one cell. The thread ends with the bins t + k·bins/16.
template <typename S>
__device__ __forceinline__ void filter_cell(float2 (&v)[16], const fused_job& job,
                                            const float2* from, int t, float2* exchange)
{
    constexpr int threads = S::bins / 16;
#pragma unroll
    for (int k = 0; k < 16; ++k) {
        v[k] = {0.0F, 0.0F};
        if (k * threads >= S::pulses)
            continue;
        if ((k + 1) * threads <= S::pulses || t < S::pulses - k * threads) {
            const float2* pulse = from + size_t{S::profile_pitch} * (k * threads);
            v[k] = S::taps > 1 ? __ldg(pulse) * job.canceller[0] : __ldg(pulse);
#pragma unroll
            for (int tap = 1; tap < S::taps; ++tap)
                accumulate(v[k], __ldg(pulse + size_t{S::profile_pitch} * tap), job.canceller[tap]);
            v[k] = v[k] * __ldg(job.window + t + k * threads);
        }
    }
    block_fft<S::bins, 16, (2 * S::pulses <= S::bins)>(v, t, job.twiddles,
                                                       interleaved_exchange<fused_step>{exchange});
}

//! The whole kernel. Its grid is (spans, channels, CPIs), with a thread for each Doppler bin.
template <typename S>
__device__ __forceinline__ void filter_and_search(const fused_job& job, float2* shared)
{
    constexpr int input_rows = S::pulses + S::taps - 1;
    constexpr int floats = S::is_complex ? 2 : 1;
    const int thread = threadIdx.x;
    const int column = thread % fused_step;
    const int t = thread / fused_step;
    const int channel = blockIdx.y;
    const int cpi = blockIdx.z;
    const float2* profiles =
        job.profiles + channel * job.profile_channels + size_t{S::profile_pitch} * input_rows * cpi;
    float* map = job.maps + channel * job.map_channels + size_t{S::map_pitch} * S::bins * cpi;
    const power_tile<S::bins> tile{reinterpret_cast<float*>(shared + S::bins * fused_step)};
    row_search<S> search(job, thread);

    // The block writes the cells from begin to end. It starts early to fill its windows, and the
    // last one runs on until they have passed the row's end.
    const int begin = blockIdx.x * job.span;
    const int end = min(begin + job.span, job.cells);
    const int last = end == job.cells ? end + S::reach : end;
    for (int first = max(begin - fused_lead(S::reach), 0); first < last; first += fused_step) {
        if (first < end) {
#pragma unroll
            for (int row = thread; row < input_rows; row += S::bins)
                if (first + fused_step < end)
                    prefetch(profiles + size_t{S::profile_pitch} * row + first + fused_step);
            float2 v[16];
            filter_cell<S>(v, job, profiles + size_t{S::profile_pitch} * t + first + column, t,
                           shared + column);
            float* to = map + size_t{S::map_pitch} * t + floats * (first + column);
#pragma unroll
            for (int k = 0; k < 16; ++k) {
                const float2 bin = v[(k + 8) % 16]; // the negative bins come first
                const int row = k * (S::bins / 16);
                const float power = tile.at(t + row, column) = power_of(bin);
                if (first < begin)
                    continue;
                if constexpr (S::is_complex)
                    *reinterpret_cast<float2*>(to + size_t{S::map_pitch} * row) = bin;
                else
                    to[size_t{S::map_pitch} * row] = power;
            }
            __syncthreads();
        }
        const bool clipped =
            first + fused_step > job.cells || (first >= begin && first < 2 * S::reach);
        unsigned hits = clipped ? search.template step<true>(job, tile, first)
                                : search.template step<false>(job, tile, first);
        for (hits = first < begin ? 0 : hits; hits != 0; hits &= hits - 1)
            if (const int cell = first + __ffs(hits) - 1 - S::reach;
                cell >= job.own_begin && cell < job.own_end)
                job.hits.add(cpi, channel, thread, cell);
    }
    if (search.spoilt != 0.0F)
        job.hits.spoil(cpi);
}

} // namespace gr::gpuradar::engine::cuda
