// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engine/map_cells.h"

#include <cstdint>

namespace gr::gpuradar::engine {

//! What a clutter map remembers of one cell at one beam position.
struct alignas(8) clutter_cell {
    float mean;
    uint16_t scans; //!< that it has learnt from
    uint16_t held;  //!< scans in a row that were kept out of the mean
};

struct clutter_rule {
    float weight;
    int censor_scans;
    int freeze_after_scans; //!< 0: never
    int multipliers;        //!< how many the table has

    //! Nothing passes the threshold of a cell that has seen no scan.
    GPURADAR_HOST_DEVICE cell_level level(const clutter_cell& cell, const float* table) const
    {
        if (cell.scans == 0)
            return {0.0F, INFINITY};
        return {cell.mean,
                cell.mean * table[(cell.scans < multipliers ? cell.scans : multipliers) - 1]};
    }

    GPURADAR_HOST_DEVICE void learn(clutter_cell& cell, float power, bool detected) const
    {
        if (freeze_after_scans > 0 && cell.scans >= freeze_after_scans)
            return;
        // A young mean can be far too low by chance, and censoring would keep it so.
        const float young_gain = 1.0F / static_cast<float>(cell.scans + 1);
        const bool young = young_gain >= weight;
        if (detected && !young && cell.held < censor_scans) {
            ++cell.held;
            return;
        }
        if (!detected)
            cell.held = 0;
        const float gain = young ? young_gain : weight;
        cell.mean = (1.0F - gain) * cell.mean + gain * power;
        if (cell.scans < UINT16_MAX)
            ++cell.scans;
    }
};

} // namespace gr::gpuradar::engine
