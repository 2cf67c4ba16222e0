// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "stages/integration/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct map_run {
    device_cube in;
    size_t rows;
    int cpis;
    bool is_complex;

    //! \p sum, and a cell's power in each map from that of \p row on.
    __device__ float added_to(float sum, int channel, size_t row, int cell) const
    {
#pragma unroll 8
        for (int cpi = 0; cpi < cpis; ++cpi)
            sum += is_complex ? power_of(in.row<float2>(channel, cpi * rows + row)[cell])
                              : in.row<float>(channel, cpi * rows + row)[cell];
        return sum;
    }
};

map_run run_of(const layout& maps, const cube& in, int cpis)
{
    return {device_cube(in), static_cast<size_t>(maps.rows), cpis,
            maps.type == sample_type::complex64};
}

struct add_cell {
    map_run maps;
    device_cube sums;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        float& sum = sums.row<float>(channel, row)[cell];
        sum = maps.added_to(sum, channel, row, cell);
    }
};

struct mean_cell {
    map_run maps;
    device_cube out;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const unsigned group = static_cast<unsigned>(row) / static_cast<unsigned>(maps.rows);
        const size_t first = row + group * maps.rows * (maps.cpis - 1);
        out.row<float>(channel, row)[cell] =
            maps.added_to(0.0F, channel, first, cell) / static_cast<float>(maps.cpis);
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
        for_each_cell(gpu, maps.searched, maps.rows, maps.cells,
                      add_cell{run_of(maps, in, cpis.count), device_cube(out)});
    });
}

std::unique_ptr<transform> make(const context& gpu, const group_means_spec& spec)
{
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const layout& maps = spec.input;
        for_each_cell(gpu, maps.searched, size_t{1} * maps.rows * (cpis.count / spec.cpis),
                      maps.cells, mean_cell{run_of(maps, in, spec.cpis), device_cube(out)});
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
