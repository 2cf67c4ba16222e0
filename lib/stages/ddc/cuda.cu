// SPDX-License-Identifier: GPL-3.0-or-later
// The DDC in one kernel. A block mixes a tile of input into shared memory, sorted by polyphase
// branch, and each thread filters eight neighbouring outputs from a window that slides through
// its registers.
#include "device/function_engine.h"
#include "stages/ddc/job.cuh"

namespace gr::gpuradar::engine::cuda {

namespace {

constexpr int run_length = 8; // outputs per thread, and taps per turn of the inner loop

struct ddc_job : ddc_rows {
    const float2* table; //!< the mixer from sample to sample
    const float2* steps; //!< and from one of a thread's samples to its next
    const float* taps;
    int count;       //!< of taps
    int branch_taps; //!< room for a branch's, in whole runs
    int branch_pitch;
    unsigned places; //!< of each branch, that the threads fill at once
};

// Integers keep their size here: the taps carry their scale.
__device__ float2 mix(float sample, float2 turn) { return turn * sample; }
__device__ float2 mix(short sample, float2 turn) { return turn * static_cast<float>(sample); }
__device__ float2 mix(float2 sample, float2 turn) { return turn * sample; }
__device__ float2 mix(short2 sample, float2 turn) { return turn * make_float2(sample.x, sample.y); }

__host__ __device__ constexpr unsigned padded(unsigned index) { return index + index / run_length; }

//! Adds one branch's taps to a thread's outputs.
__device__ __forceinline__ void filter_branch(float2 (&sums)[run_length], const float2* samples,
                                              const float* taps, int count)
{
    float2 window[2 * run_length];
#pragma unroll
    for (int i = 0; i < run_length; ++i)
        window[i] = samples[i];
#pragma unroll 3
    for (; count >= run_length; count -= run_length, taps += run_length) {
        samples += padded(run_length);
        const float4 low = *reinterpret_cast<const float4*>(taps);
        const float4 high = *reinterpret_cast<const float4*>(taps + 4);
        const float weight[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
        for (int i = 0; i < run_length; ++i)
            window[run_length + i] = samples[i];
#pragma unroll
        for (int i = 0; i < run_length; ++i)
#pragma unroll
            for (int j = 0; j < run_length; ++j)
                accumulate(sums[j], window[i + j], weight[i]);
#pragma unroll
        for (int i = 0; i < run_length; ++i)
            window[i] = window[run_length + i];
    }
#pragma unroll
    for (int i = 0; i < run_length - 1; ++i) {
        if (i >= count)
            return;
        window[run_length + i] = samples[padded(run_length) + i];
#pragma unroll
        for (int j = 0; j < run_length; ++j)
            accumulate(sums[j], window[i + j], taps[i]);
    }
}

//! Mixes a tile into its branches. Each thread keeps to one branch, so the loop has no division.
//! The mixer is the thread's own turn times the step's.
template <typename Sample>
__device__ __forceinline__ void fill_tile(const ddc_job& job, const Sample* from, int first_input,
                                          float2* branches, const float2* steps)
{
    constexpr int loads = 12; // in flight at once
    const unsigned t = threadIdx.x;
    const unsigned stride = job.places * job.decimation;
    if (t >= stride)
        return;
    const unsigned place = t / job.decimation;
    const float2 own = __ldg(job.table + t);
    float2* branch = branches + (t - place * job.decimation) * job.branch_pitch;
    unsigned at = place;
    unsigned input = first_input + t;
    for (int left =
             (blockDim.x * run_length + job.branch_taps - place + job.places - 1) / job.places;
         left > 0; left -= loads, steps += loads) {
        Sample samples[loads];
#pragma unroll
        for (int i = 0; i < loads; ++i, input += stride)
            samples[i] = input < job.input_cells && i < left ? __ldg(from + input) : Sample{};
#pragma unroll
        for (int i = 0; i < loads; ++i, at += job.places)
            if (i < left)
                branch[padded(at)] = mix(samples[i], own * __ldg(steps + i));
    }
}

template <typename Sample>
__global__ void __launch_bounds__(128, 6) ddc_tiled(const ddc_job job)
{
    extern __shared__ float4 shared[];
    float* taps = reinterpret_cast<float*>(shared);
    float2* turn = reinterpret_cast<float2*>(taps + job.decimation * job.branch_taps);
    float2* branches = turn + 1;

    const unsigned t = threadIdx.x;
    const unsigned row = blockIdx.x / job.tiles;
    const int outputs = blockDim.x * run_length;
    const int first_output = (blockIdx.x - row * job.tiles) * outputs;
    const int first_input = job.first_input + first_output * job.decimation;

    for (int i = t; i < job.decimation * job.branch_taps; i += blockDim.x)
        taps[i] = job.taps[i];
    if (t == blockDim.x - 1)
        *turn = job.turn(row, first_input);
    fill_tile(job, job.in.row<Sample>(blockIdx.y, row), first_input, branches, job.steps);
    __syncthreads();

    float2 sums[run_length] = {};
    const int shortest = job.count / job.decimation;
    for (int branch = 0; branch < job.decimation; ++branch)
        filter_branch(sums, branches + branch * job.branch_pitch + padded(t * run_length),
                      taps + branch * job.branch_taps,
                      shortest + (shortest * job.decimation + branch < job.count ? 1 : 0));

    // Through shared memory, so that a warp writes neighbouring cells.
    __syncthreads();
#pragma unroll
    for (int j = 0; j < run_length; ++j)
        branches[padded(t * run_length) + j] = sums[j] * *turn;
    __syncthreads();
    float2* to = job.out.row<float2>(blockIdx.y, row) + first_output;
    for (int i = t; i < min(outputs, job.output_cells - first_output); i += blockDim.x)
        to[i] = branches[padded(i)];
}

//! For decimations and filters too large for a tile: a warp sums each output in turn.
template <typename Sample>
__global__ void __launch_bounds__(32) ddc_direct(const ddc_job job)
{
    const unsigned row = blockIdx.x / job.tiles;
    const int first_output = (blockIdx.x - row * job.tiles) * 32;
    const int count = min(32, job.output_cells - first_output);
    const Sample* from = job.in.row<Sample>(blockIdx.y, row);
    float2 mine{0, 0};
    for (int k = 0; k < count; ++k) {
        const int first_input = job.first_input + (first_output + k) * job.decimation;
        float2 sum{0, 0};
        for (int tap = threadIdx.x; tap < job.count; tap += 32) {
            const unsigned input = first_input + tap;
            if (input < job.input_cells)
                accumulate(sum, mix(from[input], job.table[tap]), job.taps[tap]);
        }
        for (int apart = 16; apart > 0; apart /= 2) {
            sum.x += __shfl_xor_sync(~0U, sum.x, apart);
            sum.y += __shfl_xor_sync(~0U, sum.y, apart);
        }
        if (threadIdx.x == k)
            mine = sum;
    }
    const int output = first_output + threadIdx.x;
    if (threadIdx.x < count)
        job.out.row<float2>(blockIdx.y, row)[output] =
            mine * job.turn(row, job.first_input + output * job.decimation);
}

struct tiling {
    int threads;
    int branch_taps;
    int branch_pitch;
    size_t shared_bytes;
};

//! The widest tile that the row fills and that leaves room for several blocks. No threads if none.
tiling choose_tile(const ddc_spec& spec)
{
    constexpr size_t room = 48 << 10;
    const int branch_taps =
        round_up(parts_of<size_t>(spec.taps.size(), spec.decimation), run_length);
    tiling best{};
    for (int threads = 128; threads >= std::max(32, spec.decimation); threads /= 2) {
        // Branches start a few banks apart, as a warp writes to all of them at once.
        const int pitch = round_up(padded(threads * run_length + branch_taps), 16) +
                          parts_of(16, spec.decimation);
        const size_t bytes =
            spec.decimation * (branch_taps * sizeof(float) + pitch * sizeof(float2)) +
            sizeof(float2);
        if (bytes <= room && (best.threads == 0 || threads * run_length >= spec.output_cells))
            best = {threads, branch_taps, pitch, bytes};
    }
    return best;
}

template <typename Sample>
std::unique_ptr<transform> make_for(const context& gpu, const ddc_spec& spec, double scale)
{
    const tiling tile = choose_tile(spec);
    const bool tiled = tile.threads > 0;
    const int count = static_cast<int>(spec.taps.size());
    const int branches = tiled ? spec.decimation : 1;
    const int branch_taps = tiled ? tile.branch_taps : count;
    std::vector<float> sorted(size_t{1} * branches * branch_taps);
    for (int i = 0; i < count; ++i)
        sorted[i % branches * branch_taps + i / branches] =
            static_cast<float>(spec.taps[i] * scale);

    const int outputs = tiled ? tile.threads * run_length : 32;
    const auto taps = gpu.upload<float>(sorted);
    const unsigned places = tiled ? tile.threads / spec.decimation : 1;
    oscillator stepping = spec.mixer;
    stepping.per_sample *= uint64_t{places} * spec.decimation;
    const auto table = gpu.upload<float2>(mixer_table(spec.mixer, tiled ? tile.threads : count));
    const auto steps = gpu.upload<float2>(
        mixer_table(stepping, tiled ? parts_of<int>(outputs + branch_taps, places) : 1));
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const ddc_job job{{spec, in, out, cpis, outputs},
                          table.get(),
                          steps.get(),
                          taps.get(),
                          count,
                          branch_taps,
                          tile.branch_pitch,
                          places};
        launch(gpu, tiled ? ddc_tiled<Sample> : ddc_direct<Sample>,
               {dim3(job.blocks(), spec.input.channels), dim3(tiled ? tile.threads : 32),
                tile.shared_bytes},
               job);
    });
}

} // namespace

std::unique_ptr<transform> make(const context& gpu, const ddc_spec& spec)
{
    if (auto faster = make_on_tensor_cores(gpu, spec))
        return faster;
    switch (spec.input.type) {
    case sample_type::int16:
        return make_for<short>(gpu, spec, 0x1p-15);
    case sample_type::complex_int16:
        return make_for<short2>(gpu, spec, 0x1p-15);
    case sample_type::float32:
        return make_for<float>(gpu, spec, 1.0);
    default:
        return make_for<float2>(gpu, spec, 1.0);
    }
}

} // namespace gr::gpuradar::engine::cuda
