// SPDX-License-Identifier: GPL-3.0-or-later
// The stages that work a cell at a time: sample conversion, MTI and shrinking a map.
#include "device/cuda/engines.h"
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "device/map_cells.h"

namespace gr::gpuradar::engine::cuda {

namespace {

template <typename Scalar>
struct convert_cell {
    device_cube in, out;
    sample_format format;
    size_t sample_stride;
    const float2* gains;
    bool keep_integers;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const std::byte* from = in.row<std::byte>(channel, row) + cell * sample_stride;
        const float2 gain = gains[channel];
        convert_sample(reinterpret_cast<const Scalar*>(from), format, gain.x, gain.y, keep_integers,
                       out.row<void>(channel, row), cell);
    }
};

struct cancel_cell {
    device_cube in, out;
    const float* taps;
    int count;
    unsigned output_rows;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const size_t first = row + static_cast<unsigned>(row) / output_rows * (count - 1);
        out.row<float2>(channel, row)[cell] =
            cancel(in.row<float2>(channel, first) + cell, in.pitch, taps, count);
    }
};

struct shrink_cell {
    device_cube in, out;
    map_shape shape;
    int tile_rows, tile_cells;
    unsigned output_rows;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const map_plane map{in.row<std::byte>(channel, row / output_rows * shape.rows), in.pitch,
                            shape.is_complex};
        out.row<float>(channel, row)[cell] = tile_peak(shape, map, row % output_rows * tile_rows,
                                                       tile_rows, cell * tile_cells, tile_cells);
    }
};

} // namespace

std::unique_ptr<stage> make(const context& gpu, const convert_spec& spec)
{
    const auto gains = gpu.upload<float2>(to_floats(spec.gains));
    return with_scalar(spec.format.scalar, [&](auto zero) {
        using body = convert_cell<decltype(zero)>;
        return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
            const layout& made = spec.output;
            for_each_cell(gpu, made.channels, size_t{1} * made.rows * cpis.count, made.cells,
                          body{device_cube(in), device_cube(out), spec.format, spec.sample_stride,
                               gains.get(), spec.keeps_integers()});
        });
    });
}

std::unique_ptr<stage> make(const context& gpu, const mti_spec& spec)
{
    const auto taps = gpu.upload<float>(to_floats(spec.taps));
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        const int count = static_cast<int>(spec.taps.size());
        const unsigned rows = spec.input.rows - count + 1;
        for_each_cell(gpu, spec.input.channels, size_t{rows} * cpis.count, spec.input.cells,
                      cancel_cell{device_cube(in), device_cube(out), taps.get(), count, rows});
    });
}

std::unique_ptr<stage> make(const context& gpu, const shrink_spec& spec)
{
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        const unsigned rows = parts_of(spec.input.rows, spec.tile_rows);
        for_each_cell(gpu, spec.input.channels, size_t{rows} * cpis.count,
                      parts_of(spec.input.cells, spec.tile_cells),
                      shrink_cell{device_cube(in), device_cube(out), map_shape(spec.input),
                                  spec.tile_rows, spec.tile_cells, rows});
    });
}

cudaError_t try_kernels()
{
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, for_each_cell_kernel<cancel_cell>);
}

} // namespace gr::gpuradar::engine::cuda
