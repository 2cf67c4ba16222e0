// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "stages/integration/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct add_cell {
    device_cube in, sums;
    size_t rows;
    int cpis;
    bool is_complex;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        float sum = sums.row<float>(channel, row)[cell];
#pragma unroll 8
        for (int cpi = 0; cpi < cpis; ++cpi)
            sum += is_complex ? power_of(in.row<float2>(channel, cpi * rows + row)[cell])
                              : in.row<float>(channel, cpi * rows + row)[cell];
        sums.row<float>(channel, row)[cell] = sum;
    }
};

struct take_cell {
    device_cube sums, out;
    float count;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        float& sum = sums.row<float>(channel, row)[cell];
        out.row<float>(channel, row)[cell] = sum / count;
        sum = 0.0F;
    }
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const add_maps_spec& spec)
{
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const layout& maps = spec.input;
        const size_t rows = maps.rows;
        for_each_cell(gpu, maps.searched, rows, maps.cells,
                      add_cell{device_cube(in), device_cube(out), rows, cpis.count,
                               maps.type == sample_type::complex64});
    });
}

std::unique_ptr<transform> make(const context& gpu, const take_mean_spec& spec)
{
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_cell(gpu, spec.sums.channels, spec.sums.rows, spec.sums.cells,
                      take_cell{device_cube(in), device_cube(out), static_cast<float>(cpis.count)});
    });
}

} // namespace gr::gpuradar::engine::cuda
