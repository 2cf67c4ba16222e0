// SPDX-License-Identifier: GPL-3.0-or-later
// The DDC of 16-bit samples as an integer matrix product on the tensor cores of sm_80 and later.
//
// The mixer moves into the taps, and what is left of it turns each output. A row of the left matrix
// is the run of samples that four outputs need; the right one has the taps four times, each shifted
// by the decimation. Samples are cut into two bytes and 24-bit taps into three, so sums are exact.
#include "device/function_engine.h"
#include "stages/ddc/job.cuh"

namespace gr::gpuradar::engine::cuda {

namespace {

constexpr int threads = 128;
constexpr int tile_outputs = 1024;
constexpr int depth = 32; // values that one product sums
constexpr int digits = 3; // of a tap
constexpr int vector = 8; // values in one load
constexpr int product_outputs = 64;

struct integer_job : ddc_rows {
    const uint2* taps;   //!< as [step][digit][thread], in the order of the instruction's registers
    const float2* turns; //!< the mixer from output to output, with the taps' scale
    int values_per_sample;
    int steps;
    int slack;      //!< values before the first tap, which bring a tile's start onto a whole load
    unsigned ahead; //!< tiles from a block's own to the one that it brings into the L2 cache

    __host__ __device__ int advance() const { return decimation * values_per_sample; }
    __host__ __device__ int tile_values() const { return tile_outputs * advance() + steps * depth; }
};

template <bool Signed>
__device__ __forceinline__ void multiply_add(int (&sums)[4], const unsigned (&bytes)[4], uint2 taps)
{
#if __CUDA_ARCH__ >= 800
#define GPURADAR_MMA(type)                                                                         \
    asm("mma.sync.aligned.m16n8k32.row.col.s32." type ".s8.s32 "                                   \
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                          \
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                               \
        : "r"(bytes[0]), "r"(bytes[1]), "r"(bytes[2]), "r"(bytes[3]), "r"(taps.x), "r"(taps.y))
    if constexpr (Signed)
        GPURADAR_MMA("s8");
    else
        GPURADAR_MMA("u8");
#endif
}

//! The eight values from \p first of a row of \p count, with zeros off its ends.
__device__ __forceinline__ uint4 load_values(const short* row, int first, int count)
{
    if (first < 0 || first >= count)
        return {};
    uint4 words = __ldg(reinterpret_cast<const uint4*>(row + first));
    if (const int kept = count - first; kept < vector) {
        const auto mask = [&](int word) {
            return kept > 2 * word + 1 ? ~0U : kept > 2 * word ? 0xffffU : 0U;
        };
        words = {words.x & mask(0), words.y & mask(1), words.z & mask(2), words.w & mask(3)};
    }
    return words;
}

__device__ __forceinline__ void split_bytes(const short* row, int first, int count, int loads,
                                            uint2* low, uint2* high)
{
    constexpr int at_once = 5;
    for (int base = threadIdx.x; base < loads; base += at_once * threads) {
        uint4 words[at_once];
#pragma unroll
        for (int i = 0, at = base; i < at_once; ++i, at += threads)
            words[i] = load_values(row, at < loads ? first + at * vector : -1, count);
#pragma unroll
        for (int i = 0, at = base; i < at_once; ++i, at += threads) {
            const uint4 w = words[i];
            if (at < loads) {
                low[at] = {__byte_perm(w.x, w.y, 0x6420), __byte_perm(w.z, w.w, 0x6420)};
                high[at] = {__byte_perm(w.x, w.y, 0x7531), __byte_perm(w.z, w.w, 0x7531)};
            }
        }
    }
}

__global__ void __launch_bounds__(threads, 8) ddc_integer(const integer_job job)
{
    extern __shared__ uint2 planes[];
    const int loads = job.tile_values() / vector;
    auto* turn = reinterpret_cast<float2*>(planes + 2 * loads);
    const unsigned row = blockIdx.x / job.tiles;
    const int first_output = (blockIdx.x - row * job.tiles) * tile_outputs;
    const int first_input = job.first_input + first_output * job.decimation;
    if (threadIdx.x == threads - 1)
        *turn = job.turn(row, first_input);
    split_bytes(job.in.row<short>(blockIdx.y, row), first_input * job.values_per_sample - job.slack,
                job.input_cells * job.values_per_sample, loads, planes, planes + loads);
    if (const unsigned later = blockIdx.x + job.ahead; later < gridDim.x) {
        const int first = later % job.tiles * tile_outputs * job.advance();
        const int end =
            min(first + tile_outputs * job.advance(), job.input_cells * job.values_per_sample);
        for (int value = first + 64 * threadIdx.x; value < end; value += 64 * threads)
            prefetch(job.in.row<short>(blockIdx.y, later / job.tiles) + value);
    }
    __syncthreads();

    // A thread ends with outputs thread and thread + 32 of its warp's 64.
    const int thread = threadIdx.x % 32;
    const int outputs = min(tile_outputs, job.output_cells - first_output);
    float2* to = job.out.row<float2>(blockIdx.y, row) + first_output;
    for (int first = threadIdx.x / 32 * product_outputs; first < outputs;
         first += threads / 32 * product_outputs) {
        const auto* low = reinterpret_cast<const unsigned*>(planes) +
                          (first + thread) / 4 * job.advance() + thread % 4;
        const uint2* taps = job.taps + thread;
        int sums[digits + 1][4] = {}; // by powers of 256
#pragma unroll 2
        for (int step = 0; step < job.steps; ++step, low += depth / 4) {
            const unsigned* high = low + 2 * loads;
            const int below = 8 * job.advance();
            const unsigned low_bytes[] = {low[0], low[below], low[4], low[below + 4]};
            const unsigned high_bytes[] = {high[0], high[below], high[4], high[below + 4]};
#pragma unroll
            for (int digit = 0; digit < digits; ++digit, taps += 32) {
                const uint2 weights = __ldg(taps);
                multiply_add<false>(sums[digit], low_bytes, weights);
                multiply_add<true>(sums[digit + 1], high_bytes, weights);
            }
        }
        const auto total = [&](int i) {
            return static_cast<float>(sums[0][i] + sums[1][i] * 0x100LL + sums[2][i] * 0x10000LL +
                                      sums[3][i] * 0x1000000LL);
        };
#pragma unroll
        for (int half = 0, output = first + thread; half < 2; ++half, output += 32)
            if (output < outputs)
                to[output] = float2{total(2 * half), total(2 * half + 1)} *
                             (*turn * __ldg(job.turns + output));
    }
}

//! The weight of each value under the filter: of a real sample, or of I and then Q.
complex_taps band_pass(const ddc_spec& spec, int values_per_sample)
{
    complex_taps weights;
    for (size_t i = 0; i < spec.taps.size(); ++i) {
        weights.push_back(spec.taps[i] * std::polar(1.0, -M_PI * oscillator::half_turns(
                                                                     spec.mixer.per_sample * i)));
        if (values_per_sample == 2)
            weights.push_back(weights.back() * std::complex<double>(0, 1));
    }
    return weights;
}

//! The right matrix, for integer_job::taps. Columns 2j and 2j + 1 give the parts of output j.
std::vector<int8_t> tap_bytes(const complex_taps& weights, double scale, int slack, int advance,
                              int steps)
{
    std::vector<int8_t> bytes(size_t{8} * depth * digits * steps);
    for (int column = 0; column < 8; ++column) {
        for (size_t i = 0; i < weights.size(); ++i) {
            const size_t value = slack + column / 2 * advance + i;
            const size_t thread = column * 4 + value % 16 / 4;
            long rest =
                std::lround(scale * (column % 2 == 0 ? weights[i].real() : weights[i].imag()));
            for (int digit = 0; digit < digits; ++digit) {
                const auto byte = static_cast<int8_t>(rest);
                bytes[((value / depth * digits + digit) * 32 + thread) * 8 +
                      value % depth / 16 * 4 + value % 4] = byte;
                rest = (rest - byte) / 256;
            }
        }
    }
    return bytes;
}

} // namespace

std::unique_ptr<transform> make_on_tensor_cores(const context& gpu, const ddc_spec& spec)
{
    const int values_per_sample = spec.input.type == sample_type::complex_int16 ? 2 : 1;
    const int advance = spec.decimation * values_per_sample;
    const unsigned ahead = 4 * gpu.multiprocessors();
    cudaFuncAttributes built{};
    check(cudaFuncGetAttributes(&built, ddc_integer), "cudaFuncGetAttributes");
    // Longer filters would lose accuracy to the taps' 24 bits, and wider tiles wouldn't fit.
    if (spec.input.sample_size() != values_per_sample * sizeof(short) || built.ptxVersion < 80 ||
        advance > 20 || spec.taps.size() > 600)
        return nullptr;

    const complex_taps weights = band_pass(spec, values_per_sample);
    double peak = 0;
    for (const std::complex<double>& weight : weights)
        peak = std::max({peak, std::abs(weight.real()), std::abs(weight.imag())});
    const double scale = 0x7f7f7f / peak;
    const int first_value =
        (spec.lead - static_cast<int>(spec.taps.size() / 2)) * values_per_sample;
    const int slack = first_value & (vector - 1);
    const int steps = parts_of<int>(slack + 3 * advance + weights.size(), depth);
    const auto taps = gpu.upload<int8_t>(tap_bytes(weights, scale, slack, advance, steps));

    complex_floats turns(tile_outputs);
    for (uint64_t i = 0; i < tile_outputs; ++i)
        turns[i] =
            std::polar(0x1p-15 / scale,
                       -M_PI * oscillator::half_turns(spec.mixer.per_sample * spec.decimation * i));
    const auto device_turns = gpu.upload<float2>(turns);

    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const integer_job job{{spec, in, out, cpis, tile_outputs},
                              reinterpret_cast<const uint2*>(taps.get()),
                              device_turns.get(),
                              values_per_sample,
                              steps,
                              slack,
                              ahead};
        launch(gpu, ddc_integer,
               {dim3(job.blocks(), spec.input.channels), dim3(threads),
                2 * job.tile_values() + sizeof(float2)},
               job);
    });
}

} // namespace gr::gpuradar::engine::cuda
