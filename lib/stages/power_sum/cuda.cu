// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "stages/power_sum/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct sum_cell {
    device_cube in, out;
    int inputs, outputs;
    bool is_complex;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        float sum = 0.0F;
#pragma unroll 4
        for (int from = channel; from < inputs; from += outputs)
            sum += is_complex ? power_of(in.row<float2>(from, row)[cell])
                              : in.row<float>(from, row)[cell];
        out.row<float>(channel, row)[cell] = sum / static_cast<float>(inputs / outputs);
    }
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const power_sum_spec& spec)
{
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const layout& maps = spec.input;
        for_each_cell(gpu, spec.channels, size_t{1} * maps.rows * cpis.count, maps.cells,
                      sum_cell{device_cube(in), device_cube(out), maps.channels, spec.channels,
                               maps.type == sample_type::complex64});
    });
}

} // namespace gr::gpuradar::engine::cuda
