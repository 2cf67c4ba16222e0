// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "stages/compression/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct pad_sample {
    device_cube in, padded;
    int first, lead;

    __device__ void operator()(int channel, size_t row, int heard) const
    {
        padded.row<float2>(channel, row)[lead + first + heard] =
            in.row<float2>(channel, row)[first + heard];
    }
};

struct scale_cell {
    device_cube cells;
    const float* gains;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        if (const float gain = gains[cell]; gain != 1.0F) {
            float2& value = cells.row<float2>(channel, row)[cell];
            value = value * gain;
        }
    }
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const partial_spec& spec)
{
    const layout& padded = spec.padded.input;
    cube rows{{}, round_up(padded.item_size(), 128)};
    const size_t each = rows.pitch * padded.rows * spec.padded.max_cpis;
    const auto samples = gpu.allocate<std::byte>(each * padded.channels);
    for (int channel = 0; channel < padded.channels; ++channel)
        rows.channel.push_back(samples.get() + each * channel);
    return function_engine(
        [gpu, spec, rows, samples, gains = gpu.upload<float>(spec.gains),
         whole = make(gpu, spec.padded)](const cube& in, const cube& out, const batch& cpis) {
            const int channels = spec.padded.input.channels;
            const size_t count = size_t{1} * spec.padded.input.rows * cpis.count;
            for_each_cell(gpu, channels, count, spec.end - spec.first,
                          pad_sample{device_cube(in), device_cube(rows), spec.first, spec.lead});
            whole->run(rows, out, cpis);
            for_each_cell(gpu, channels, count, spec.padded.output_cells,
                          scale_cell{device_cube(out), gains.get()});
        });
}

} // namespace gr::gpuradar::engine::cuda
