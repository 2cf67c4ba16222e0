// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/fft_group.h"
#include "device/cuda/launch.cuh"
#include "device/cuda/range_transform.h"
#include "device/cuda/stored_samples.cuh"

namespace gr::gpuradar::engine::cuda {

namespace {

//! Numbers the rows of all channels through, from the first of a group.
struct row_group {
    device_cube rows;
    unsigned first;
    unsigned per_channel;

    template <typename T>
    __device__ T* row(unsigned member) const
    {
        return rows.row<T>((first + member) / per_channel, (first + member) % per_channel);
    }
};

struct gather_rows {
    row_group in;
    float2* scratch;
    sweep_weights sweep;
    int cells, length;
    sample_type type;

    __device__ void operator()(int, size_t member, int cell) const
    {
        float2 value{0, 0};
        if (cell < cells)
            with_samples(type, in.row<void>(member), [&](auto sample) { value = sample(cell); });
        scratch[member * length + cell] =
            sweep.weights != nullptr
                ? weighed(sweep, value, mean_of(sweep, in.first + member), cell)
                : value;
    }
};

struct multiply_rows {
    float2* scratch;
    const float2* spectrum;
    int length;

    __device__ void operator()(int, size_t member, int cell) const
    {
        float2& value = scratch[member * length + cell];
        value = value * spectrum[cell];
    }
};

struct scatter_rows {
    row_group out;
    const float2* scratch;
    int length;
    float sign;

    __device__ void operator()(int, size_t member, int cell) const
    {
        const float2 value = scratch[member * length + cell];
        out.row<float2>(member)[cell] = {value.x, value.y * sign};
    }
};

class range_transform : public transform
{
public:
    range_transform(const context& gpu, const range_transform_spec& spec)
        : d_gpu(gpu), d_input(spec.input),
          d_length(spec.filter.empty() ? d_input.cells : smooth_length(d_input.cells)),
          d_output_cells(spec.output_cells),
          d_ffts(gpu, d_length, size_t{1} * d_input.channels * d_input.rows * spec.max_cpis,
                 fft_group::along::rows),
          d_sweep(spec.sweep)
    {
        if (!spec.filter.empty())
            d_spectrum = gpu.upload<float2>(correlation_spectrum(spec.filter, d_length));
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const unsigned per_channel = d_input.rows * cpis.count;
        const unsigned total = per_channel * d_input.channels;
        float2* scratch = d_ffts.scratch();
        for (unsigned first = 0; first < total; first += d_ffts.size()) {
            const size_t rows = std::min<size_t>(d_ffts.size(), total - first);
            for_each_cell(d_gpu, 1, rows, d_length,
                          gather_rows{{device_cube(in), first, per_channel},
                                      scratch,
                                      d_sweep,
                                      d_input.cells,
                                      d_length,
                                      d_input.type});
            d_ffts.transform(CUFFT_FORWARD);
            if (d_spectrum) {
                for_each_cell(d_gpu, 1, rows, d_length,
                              multiply_rows{scratch, d_spectrum.get(), d_length});
                d_ffts.transform(CUFFT_INVERSE);
            }
            for_each_cell(d_gpu, 1, rows, d_output_cells,
                          scatter_rows{{device_cube(out), first, per_channel},
                                       scratch,
                                       d_length,
                                       d_sweep.output_sign});
        }
    }

private:
    context d_gpu;
    layout d_input;
    int d_length;
    int d_output_cells;
    fft_group d_ffts;
    std::shared_ptr<float2> d_spectrum;
    sweep_weights d_sweep;
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const range_transform_spec& spec)
{
    return std::make_unique<range_transform>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
