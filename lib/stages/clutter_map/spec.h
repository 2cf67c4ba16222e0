// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "stages/clutter_map/cell.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

class clutter_detector
{
public:
    virtual ~clutter_detector() = default;
    //! \p steps has one for each CPI. Returns when the reports are written.
    virtual void run(const cube& maps, const cube& reports, const std::vector<beam_step>& steps,
                     bool frozen) = 0;
    //! Replaces the multipliers with as many others.
    virtual void retune(const std::vector<float>& multipliers) = 0;
};

struct clutter_map_spec {
    layout input;
    int first_row; //!< of the rows searched
    int rows;
    int positions;
    clutter_rule rule;
    std::vector<float> multipliers;
    int capacity;
    int max_cpis;

    size_t cells_per_position() const { return size_t{1} * input.searched * rows * input.cells; }
    size_t bytes() const
    {
        return cells_per_position() * positions * sizeof(clutter_cell) +
               open_scans() * sizeof(open_scan);
    }
    size_t open_scans() const
    {
        return cells_per_position() * (rule.open_plane(positions - 1) + 1);
    }
};

namespace cpu {
std::unique_ptr<clutter_detector> make(host, const clutter_map_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<clutter_detector> make(const context& gpu, const clutter_map_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
