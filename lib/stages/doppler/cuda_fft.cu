// SPDX-License-Identifier: GPL-3.0-or-later
// MTD in one kernel: canceller, window, Doppler FFT and power cross device memory once. Threads
// that are side by side take neighbouring range cells, so nothing is transposed.
#include "device/cuda/launch.cuh"
#include "device/cuda/twiddles.cuh"
#include "stages/doppler/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct mtd_job {
    device_cube in, out;
    const float* canceller;
    const float* window;                               //!< padded to the FFT's length
    const float2 *forward_twiddles, *inverse_twiddles; // one table: see compression_job
    const float2* chirps; //!< three rows as long as the FFT: see chirp_tables
    int taps;
    int input_rows;
    int pulses; //!< after the canceller
    int first_bin, output_rows;
    int cells;
};

//! Loads pulse t + k·T into v[k] for k under \p Filled, through the canceller and the window.
template <int Filled, int T, int E>
__device__ __forceinline__ void load_pulses(float2 (&v)[E], const mtd_job& job, const float2* from,
                                            int t, int remaining)
{
    const size_t stride = job.in.pitch / sizeof(float2);
    const float first = __ldg(job.canceller);
#pragma unroll
    for (int k = 0; k < E; ++k)
        v[k] =
            k < Filled && k * T < remaining ? __ldg(from + k * T * stride) * first : float2{0, 0};
    for (int tap = 1; tap < job.taps; ++tap) {
        from += stride;
        const float weight = __ldg(job.canceller + tap);
#pragma unroll
        for (int k = 0; k < Filled; ++k)
            accumulate(v[k], k * T < remaining ? __ldg(from + k * T * stride) : float2{0, 0},
                       weight);
    }
#pragma unroll
    for (int k = 0; k < Filled; ++k)
        v[k] = v[k] * __ldg(job.window + t + k * T);
}

//! With \p Chirp, any number of bins, as a convolution of N points (Bluestein's algorithm).
template <int N, int E, int W, bool Power, bool Chirp>
__global__ void __launch_bounds__(W* N / E, (E > 16 ? 512 : 1024) / (W * N / E))
    doppler_fft(const mtd_job job)
{
    constexpr int T = N / E;
    extern __shared__ float2 shared[];
    const interleaved_exchange<W> exchange{shared + threadIdx.x};
    const int t = threadIdx.y;
    const int cell = blockIdx.x * W + threadIdx.x;
    const bool active = cell < job.cells;
    const int channel = blockIdx.y;
    const size_t cpi = blockIdx.z;

    const float2* from = job.in.row<float2>(channel, cpi * job.input_rows + t) + cell;
    const int remaining = active ? job.pulses - t : 0;
    float2 v[E];
    if (Chirp || job.pulses <= N / 2)
        load_pulses<E / 2, T>(v, job, from, t, remaining);
    else
        load_pulses<E, T>(v, job, from, t, remaining);

    if constexpr (Chirp) {
#pragma unroll
        for (int k = 0; k < E / 2; ++k)
            v[k] = v[k] * __ldg(job.chirps + t + k * T);
    }
    block_fft<N, E>(v, t, job.forward_twiddles, exchange);
    if constexpr (Chirp)
        filter_and_invert<N, E>(v, t, job.chirps + N, job.inverse_twiddles, exchange);

    using value = std::conditional_t<Power, float, float2>;
    const ptrdiff_t stride = job.out.pitch / sizeof(value);
    const int first_row = Chirp ? t : t - N / 2 - job.first_bin;
    value* to = job.out.row<value>(channel, cpi * job.output_rows) + cell + first_row * stride;
    const unsigned rows = active ? job.output_rows : 0;
#pragma unroll
    for (int k = 0; k < (Chirp ? E / 2 : E); ++k, to += T * stride) {
        const float2 bin = v[Chirp ? k : (k + E / 2) % E]; // the negative bins come first
        if (static_cast<unsigned>(first_row + k * T) < rows) {
            if constexpr (Power)
                *to = power_of(bin);
            else
                *to = Chirp ? bin * __ldg(job.chirps + 2 * N + t + k * T) : bin;
        }
    }
}

//! The factors on the pulses, the spectrum to filter with, and the factors on the map's rows. They
//! follow from n·r = (n² + r² − (r − n)²) / 2.
complex_floats chirp_tables(const layout& map, int length)
{
    const int64_t bins = map.doppler.bins;
    const auto turn = [&](int64_t halves) {
        return std::polar(1.0, -M_PI * static_cast<double>(halves % (2 * bins)) / bins);
    };
    complex_floats tables(size_t{3} * length);
    complex_taps filter(length);
    for (int64_t n = 0; n < length; ++n) {
        const int64_t lag = std::min(n, length - n);
        tables[n] = turn(n * n + 2 * n * map.doppler.first_bin);
        filter[n] = turn(lag * lag);
        tables[2 * length + n] = turn(n * n);
    }
    const complex_floats spectrum = correlation_spectrum(filter, length);
    std::copy(spectrum.begin(), spectrum.end(), tables.begin() + length);
    return tables;
}

struct variant {
    void (*kernel)(mtd_job);
    int length;
    int per_thread;
    int width; //!< range cells in a block
    bool chirp;

    size_t shared_bytes() const
    {
        return length > per_thread ? sizeof(float2) * length * width : 0;
    }
    bool serves(int bins) const { return chirp ? 2 * bins <= length : bins == length; }
};

template <int N, int E, int W, bool Chirp = false>
variant variant_of(bool power)
{
    return {power ? doppler_fft<N, E, W, true, Chirp> : doppler_fft<N, E, W, false, Chirp>, N, E, W,
            Chirp};
}

class fused_mtd : public transform
{
public:
    fused_mtd(const context& gpu, const mtd_spec& spec, const variant& chosen)
        : d_gpu(gpu), d_variant(chosen), d_spec(spec),
          d_canceller(gpu.upload<float>(to_floats(spec.canceller))),
          d_twiddles(gpu.upload<float2>(twiddle_table(chosen.length, chosen.per_thread)))
    {
        std::vector<float> window = to_floats(spec.output.doppler.window);
        window.resize(chosen.length);
        d_window = gpu.upload<float>(window);
        if (chosen.chirp)
            d_chirps = gpu.upload<float2>(chirp_tables(spec.output, chosen.length));
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const layout& map = d_spec.output;
        const dim3 blocks(parts_of(map.cells, d_variant.width), out.channel.size(), cpis.count);
        const dim3 threads(d_variant.width, d_variant.length / d_variant.per_thread);
        launch(d_gpu, d_variant.kernel, {blocks, threads, d_variant.shared_bytes()},
               mtd_job{device_cube(in), device_cube(out), d_canceller.get(), d_window.get(),
                       d_twiddles.get(), d_twiddles.get(), d_chirps.get(),
                       static_cast<int>(d_spec.canceller.size()), d_spec.input.rows,
                       static_cast<int>(map.doppler.window.size()), map.doppler.first_bin, map.rows,
                       map.cells});
    }

private:
    context d_gpu;
    variant d_variant;
    mtd_spec d_spec;
    std::shared_ptr<float> d_canceller, d_window;
    std::shared_ptr<float2> d_twiddles, d_chirps;
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const mtd_spec& spec)
{
    const bool power = spec.output.type == sample_type::float32;
    const variant variants[] = {
        variant_of<8, 8, 128>(power),         variant_of<16, 16, 128>(power),
        variant_of<32, 8, 32>(power),         variant_of<64, 8, 32>(power),
        variant_of<128, 16, 32>(power),       variant_of<256, 16, 16>(power),
        variant_of<512, 32, 16>(power),       variant_of<1024, 32, 8>(power),
        variant_of<16, 16, 128, true>(power), variant_of<32, 8, 32, true>(power),
        variant_of<64, 8, 32, true>(power),   variant_of<128, 16, 32, true>(power),
        variant_of<256, 16, 16, true>(power), variant_of<512, 32, 16, true>(power),
        variant_of<1024, 32, 8, true>(power), variant_of<2048, 32, 8, true>(power)};
    for (const variant& candidate : variants)
        if (spec.allow_fused && candidate.serves(spec.output.doppler.bins) &&
            allow_shared_memory(gpu, candidate.kernel, candidate.shared_bytes()))
            return std::make_unique<fused_mtd>(gpu, spec, candidate);
    return make_with_cufft(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
