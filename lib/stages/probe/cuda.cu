// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "device/map_cells.h"
#include "stages/probe/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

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

std::unique_ptr<transform> make(const context& gpu, const shrink_spec& spec)
{
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const unsigned rows = parts_of(spec.input.rows, spec.tile_rows);
        for_each_cell(gpu, spec.input.channels, size_t{rows} * cpis.count,
                      parts_of(spec.input.cells, spec.tile_cells),
                      shrink_cell{device_cube(in), device_cube(out), map_shape(spec.input),
                                  spec.tile_rows, spec.tile_cells, rows});
    });
}

} // namespace gr::gpuradar::engine::cuda
