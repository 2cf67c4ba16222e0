// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "device/map_cells.h"
#include "stages/probe/spec.h"

namespace gr::gpuradar::engine::cpu {

std::unique_ptr<transform> make(host /*cpu*/, const shrink_spec& spec)
{
    const map_shape shape(spec.input);
    layout made = spec.input;
    made.rows = parts_of(shape.rows, spec.tile_rows);
    made.cells = parts_of(shape.cells, spec.tile_cells);
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(made, cpis, [&](int channel, size_t row) {
            const map_plane map{in.row<std::byte>(channel, row / made.rows * shape.rows), in.pitch,
                                shape.is_complex};
            for (int cell = 0; cell < made.cells; ++cell)
                out.row<float>(channel, row)[cell] =
                    tile_peak(shape, map, static_cast<int>(row % made.rows) * spec.tile_rows,
                              spec.tile_rows, cell * spec.tile_cells, spec.tile_cells);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
