// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! Shrinks a map to the greatest power in each of its tiles.
struct shrink_spec {
    layout input;
    int tile_rows;
    int tile_cells;
};

namespace cpu {
std::unique_ptr<transform> make(host, const shrink_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const shrink_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
