// SPDX-License-Identifier: GPL-3.0-or-later
// Pulse compression in one kernel: FFT, multiply and inverse FFT cross device memory once. Rows
// longer than the FFT are cut into overlapping segments.
#include "device/cuda/launch.cuh"
#include "device/cuda/mixed_dft.cuh"
#include "device/cuda/range_transform.h"
#include "device/cuda/twiddles.cuh"
#include "stages/compression/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct compression_job {
    device_cube in, out;
    const float2* spectrum;
    // One table twice. Were it one pointer, the compiler would keep the first FFT's twiddles for
    // the second, and spill registers.
    const float2 *forward_twiddles, *inverse_twiddles;
    int input_cells, output_cells;
    int step; //!< cells that a segment gives
    unsigned segments;
    unsigned rows;
    int ahead, reverse;
};

__device__ __forceinline__ float2 load_once(const float2* from)
{
    float2 value;
    asm("ld.global.nc.L1::no_allocate.v2.f32 {%0, %1}, [%2];"
        : "=f"(value.x), "=f"(value.y)
        : "l"(from));
    return value;
}

__device__ __forceinline__ void prefetch_ahead(const compression_job& job, int channel,
                                               unsigned piece, int length, int t, int threads)
{
    if (job.ahead == 0)
        return;
    piece += job.ahead;
    if (piece >= job.rows * job.segments) {
        piece -= job.rows * job.segments;
        channel += job.reverse ? -1 : 1;
    }
    if (piece >= job.rows * job.segments || static_cast<unsigned>(channel) >= gridDim.y)
        return;
    const unsigned row = piece / job.segments;
    const int start = (piece - row * job.segments) * job.step;
    for (int cell = start + 16 * t; cell < min(start + length, job.input_cells);
         cell += 16 * threads)
        prefetch(job.in.row<float2>(channel, row) + cell);
}

// 64 registers for 16 elements and 128 for 32 hold the FFT without spilling.
template <int N, int E, int Load = 0>
__global__ void __launch_bounds__(row_fft_threads<N, E>,
                                  (E > 16 ? 512 : 1024) / row_fft_threads<N, E>)
    compress(const compression_job job)
{
    constexpr int threads = N / E;
    extern __shared__ float2 shared[];
    const int t = threadIdx.x % threads;
    const unsigned member = threadIdx.x / threads;
    const padded_exchange<N, E> exchange{shared + member * padded_exchange<N, E>::size};

    const unsigned piece = blockIdx.x * (row_fft_threads<N, E> / threads) + member;
    const unsigned row = piece / job.segments;
    const int start = (piece - row * job.segments) * job.step;
    const bool active = row < job.rows; // idle threads still take part in the barriers

    const int channel = job.reverse ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
    const float2* from = job.in.row<float2>(channel, row) + start + t;
    const int available = active ? job.input_cells - start - t : 0;
    float2 v[E];
#pragma unroll
    for (int k = 0; k < E; ++k)
        v[k] = k * threads < available ? (Load == 0   ? __ldg(from + k * threads)
                                          : Load == 1 ? __ldcs(from + k * threads)
                                                      : load_once(from + k * threads))
                                       : float2{0, 0};
    prefetch_ahead(job, channel, piece, N, t, threads);

    block_fft<N, E>(v, t, job.forward_twiddles, exchange);
    filter_and_invert<N, E>(v, t, job.spectrum, job.inverse_twiddles, exchange);

    float2* to = job.out.row<float2>(channel, row) + start + t;
    const int wanted = active ? min(job.step, job.output_cells - start) - t : 0;
#pragma unroll
    for (int k = 0; k < E; ++k)
        if (k * threads < wanted)
            to[k * threads] = v[k];
}

constexpr int group_length = 256;

//! A segment of R·256 points. A DFT of R points, down each of 256 columns, leaves R groups that are
//! filtered apart, each by 16 threads. So the whole block waits only twice, and R may have a factor
//! of 3 or 5, which lets a segment fit the row more closely.
template <int R, int Load = 0>
__global__ void __launch_bounds__(16 * R, 1024 / (16 * R))
    compress_in_groups(const compression_job job)
{
    using exchange = padded_exchange<group_length, 16>;
    extern __shared__ float2 shared[];
    const exchange all{shared};
    const unsigned row = blockIdx.x / job.segments;
    const int start = (blockIdx.x - row * job.segments) * job.step;
    const int channel = job.reverse ? gridDim.y - 1 - blockIdx.y : blockIdx.y;

    for (int column = threadIdx.x; column < group_length; column += 16 * R) {
        const float2* from = job.in.row<float2>(channel, row) + start + column;
        const int available = job.input_cells - start - column;
        float2 v[R];
#pragma unroll
        for (int r = 0; r < R; ++r)
            v[r] = r * group_length < available ? (Load == 0   ? __ldg(from + r * group_length)
                                                   : Load == 1 ? __ldcs(from + r * group_length)
                                                               : load_once(from + r * group_length))
                                                : float2{0, 0};
        mixed_dft(v);
#pragma unroll
        for (int r = 0; r < R; ++r)
            all.at(column, r * group_length) =
                r == 0 ? v[0] : v[r] * __ldg(job.forward_twiddles + r * group_length + column);
    }
    prefetch_ahead(job, channel, blockIdx.x, R * group_length, threadIdx.x, 16 * R);
    __syncthreads();

    const int t = threadIdx.x % 16;
    const int group = threadIdx.x / 16;
    const exchange own{shared + group * exchange::size};
    float2 u[16];
#pragma unroll
    for (int k = 0; k < 16; ++k)
        u[k] = own.at(t, k * 16);
    block_fft<group_length, 16, false, true>(u, t, job.forward_twiddles, own);
    filter_and_invert<group_length, 16>(u, t, job.spectrum + group * group_length,
                                        job.inverse_twiddles, own);
#pragma unroll
    for (int k = 0; k < 16; ++k)
        own.at(t, k * 16) = {u[k].y, u[k].x}; // swapped, as filter_and_invert does for an inverse
    __syncthreads();

    for (int column = threadIdx.x; column < group_length; column += 16 * R) {
        float2 v[R];
#pragma unroll
        for (int r = 0; r < R; ++r) {
            v[r] = all.at(column, r * group_length);
            if (r > 0)
                v[r] = v[r] * __ldg(job.inverse_twiddles + r * group_length + column);
        }
        mixed_dft(v);
        float2* to = job.out.row<float2>(channel, row) + start + column;
        const int wanted = min(job.step, job.output_cells - start) - column;
#pragma unroll
        for (int r = 0; r < R; ++r)
            if (r * group_length < wanted)
                to[r * group_length] = {v[r].y, v[r].x};
    }
}

struct variant {
    void (*kernel)(compression_job);
    int length;
    int per_thread;
    int threads;
    size_t shared_bytes;
    double cost;    //!< time per point, relative
    int groups = 0; //!< of compress_in_groups

    int ffts_per_block() const { return threads * per_thread / length; }
};

template <int N, int E, int Load = 0>
variant variant_of(double cost)
{
    constexpr int threads = row_fft_threads<N, E>;
    return {compress<N, E, Load>,
            N,
            E,
            threads,
            padded_exchange<N, E>::size * sizeof(float2) * (threads * E / N),
            cost};
}

template <int R, int Load = 0>
variant grouped_variant(double cost)
{
    return {compress_in_groups<R, Load>,
            R * group_length,
            16,
            16 * R,
            padded_exchange<group_length, 16>::size * sizeof(float2) * R,
            cost,
            R};
}

//! In groups: the twiddles within a group, and from row 1 on those between the groups.
complex_floats twiddles_for(const variant& chosen)
{
    if (chosen.groups == 0)
        return twiddle_table(chosen.length, chosen.per_thread);
    complex_floats table = twiddle_table(group_length, 16);
    table.resize(chosen.length);
    for (int i = group_length; i < chosen.length; ++i)
        table[i] =
            std::polar(1.0, -2 * M_PI * (i / group_length) * (i % group_length) / chosen.length);
    return table;
}

//! Of R groups, group r has the frequencies r, r + R, r + 2R and so on.
complex_floats spectrum_for(const variant& chosen, const complex_taps& filter)
{
    const complex_floats spectrum = correlation_spectrum(filter, chosen.length);
    complex_floats ordered = spectrum;
    for (int i = 0; i < chosen.length && chosen.groups > 0; ++i)
        ordered[i % chosen.groups * group_length + i / chosen.groups] = spectrum[i];
    return ordered;
}

int knob(const char* name, int otherwise = 0)
{
    const char* v = std::getenv(name);
    return v ? std::atoi(v) : otherwise;
}

//! The cells that a segment gives. Several segments start on whole 32-byte sectors.
int segment_step(const compression_spec& spec, int length)
{
    const int whole_overlaps = length - static_cast<int>(spec.filter.size()) + 1;
    return whole_overlaps >= spec.output_cells ? whole_overlaps : whole_overlaps & ~3;
}

class fused_compression : public transform
{
public:
    fused_compression(const context& gpu, const compression_spec& spec, const variant& chosen)
        : d_gpu(gpu), d_variant(chosen), d_input(spec.input), d_output_cells(spec.output_cells),
          d_step(segment_step(spec, chosen.length)),
          d_spectrum(gpu.upload<float2>(spectrum_for(chosen, spec.filter))),
          d_twiddles(gpu.upload<float2>(twiddles_for(chosen)))
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const unsigned rows = d_input.rows * cpis.count;
        const unsigned segments = parts_of(d_output_cells, d_step);
        const dim3 blocks(parts_of<unsigned>(rows * segments, d_variant.ffts_per_block()),
                          d_input.channels);
        launch(d_gpu, d_variant.kernel, {blocks, dim3(d_variant.threads), d_variant.shared_bytes},
               compression_job{device_cube(in), device_cube(out), d_spectrum.get(),
                               d_twiddles.get(), d_twiddles.get(), d_input.cells, d_output_cells,
                               d_step, segments, rows, knob("CAHEAD"), knob("CREV")});
    }

private:
    context d_gpu;
    variant d_variant;
    layout d_input;
    int d_output_cells;
    int d_step;
    std::shared_ptr<float2> d_spectrum, d_twiddles;
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const compression_spec& spec)
{
    // A model rather than a trial run, so that every lane and every run rounds alike.
    const variant variants[] = {
        variant_of<64, 8>(1.1),    variant_of<128, 16>(1.1),   variant_of<256, 16>(1.0),
        variant_of<512, 32>(1.0),  variant_of<1024, 32>(1.0),  variant_of<2048, 16>(1.15),
        variant_of<4096, 16>(1.2), variant_of<8192, 32>(1.45), variant_of<16384, 32>(1.9)};
    const variant trials[] = {
        variant_of<1024, 32, 1>(1), variant_of<1024, 32, 2>(1), variant_of<4096, 16, 2>(1),
        grouped_variant<8, 2>(1),   grouped_variant<12, 2>(1),  grouped_variant<16, 2>(1),
        grouped_variant<20, 0>(1),  grouped_variant<20, 1>(1),  grouped_variant<20, 2>(1),
        grouped_variant<24, 2>(1),  grouped_variant<4, 2>(1),   grouped_variant<6, 2>(1)};
    if (const int i = knob("CV", -1);
        i >= 0 && allow_shared_memory(gpu, trials[i].kernel, trials[i].shared_bytes))
        return std::make_unique<fused_compression>(gpu, spec, trials[i]);
    constexpr double cufft_cost = 4.5;

    const variant* best = nullptr;
    double least = cufft_cost * spec.input.cells;
    for (const variant& candidate : variants) {
        const int step = segment_step(spec, candidate.length);
        if (!spec.allow_fused || step <= 0 || candidate.shared_bytes > gpu.shared_memory_limit())
            continue;
        const double cost = candidate.cost * candidate.length * parts_of(spec.output_cells, step);
        if (cost < least) {
            least = cost;
            best = &candidate;
        }
    }
    if (best == nullptr || !allow_shared_memory(gpu, best->kernel, best->shared_bytes))
        return make(gpu, range_transform_spec{
                             spec.input, spec.filter, {}, spec.output_cells, spec.max_cpis});
    return std::make_unique<fused_compression>(gpu, spec, *best);
}

} // namespace gr::gpuradar::engine::cuda
