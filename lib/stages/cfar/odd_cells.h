// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_training.h"

#include <gnuradio/gpuradar/layout.h>

#include <array>

// An odd cell is one that CFAR's usual window doesn't suit, because it lies in or beside a zone, or
// among partial echoes. It has a list of training cells of its own.
namespace gr::gpuradar::engine {

struct odd_cell {
    static constexpr int usual = -1;
    static constexpr int unsearched = -2;

    int window = usual; //!< in odd_plan::windows, or one of those two
    float multiplier = 0.0F;
};

struct odd_window {
    design::cfar_kind kind; //!< CA where GO or SO is left with one half
    int first;              //!< in odd_plan::offsets
    int cells;
    int nearer; //!< GO and SO
    int rank;   //!< OS
};

//! There is a table of the map's cells for each set of zones that is zone_map::possible().
struct odd_plan {
    std::vector<uint64_t> searched; //!< the cells that are, in each table
    std::vector<odd_cell> tables;   //!< [table][row][cell]
    std::vector<odd_window> windows;
    std::vector<design::cell_offset> offsets;
};

//! Each channel's table. Any further channels have the last one's.
using odd_tables = std::array<uint8_t, limits::zoned_beams>;

} // namespace gr::gpuradar::engine
