// SPDX-License-Identifier: GPL-3.0-or-later
// Pulse compression in one kernel: FFT, multiply and inverse FFT cross device memory once. Rows
// longer than the FFT are cut into overlapping segments.
#include "device/cuda/launch.cuh"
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
    unsigned ahead; //!< segments from a block's own to those that it brings into the L2 cache
};

template <int N, int E>
__global__ void __launch_bounds__(row_fft_threads<N, E>, row_fft_blocks<N, E>)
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

    const float2* from = job.in.row<float2>(blockIdx.y, row) + start + t;
    const int available = active ? job.input_cells - start - t : 0;
    float2 v[E];
#pragma unroll
    for (int k = 0; k < E; ++k)
        v[k] = k * threads < available ? __ldg(from + k * threads) : float2{0, 0};
    // Longer FFTs are held by shared memory, and only lose by it.
    if (const unsigned later = piece + job.ahead; N <= 1024 && later < job.rows * job.segments) {
        const int first = later % job.segments * job.step;
        for (int cell = first + 16 * t; cell < min(first + N, job.input_cells);
             cell += 16 * threads)
            prefetch(job.in.row<float2>(blockIdx.y, later / job.segments) + cell);
    }

    block_fft<N, E>(v, t, job.forward_twiddles, exchange);
    filter_and_invert<N, E>(v, t, job.spectrum, job.inverse_twiddles, exchange);

    float2* to = job.out.row<float2>(blockIdx.y, row) + start + t;
    const int wanted = active ? min(job.step, job.output_cells - start) - t : 0;
#pragma unroll
    for (int k = 0; k < E; ++k)
        if (k * threads < wanted)
            to[k * threads] = v[k];
}

struct variant {
    void (*kernel)(compression_job);
    int length;
    int per_thread;
    int threads;
    size_t shared_bytes;
    double cost; //!< time per point, relative

    int ffts_per_block() const { return threads * per_thread / length; }
};

template <int N, int E>
variant variant_of(double cost)
{
    constexpr int threads = row_fft_threads<N, E>;
    return {compress<N, E>,
            N,
            E,
            threads,
            padded_exchange<N, E>::size * sizeof(float2) * (threads * E / N),
            cost};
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
          d_ahead(gpu.multiprocessors() * chosen.ffts_per_block()),
          d_spectrum(gpu.upload<float2>(correlation_spectrum(spec.filter, chosen.length))),
          d_twiddles(gpu.upload<float2>(twiddle_table(chosen.length, chosen.per_thread)))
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
                               d_step, segments, rows, d_ahead});
    }

private:
    context d_gpu;
    variant d_variant;
    layout d_input;
    int d_output_cells;
    int d_step;
    unsigned d_ahead;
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
