// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/map_cells.h"

#include <cstdint>

namespace gr::gpuradar::engine {

//! What a clutter map remembers of one cell at one beam position.
struct alignas(8) clutter_cell {
    float mean;
    uint16_t scans; //!< that it has learnt from
    uint16_t held;  //!< scans in a row that were kept out of the mean
};

//! What one cell has seen of a scan that the map has yet to learn from.
struct alignas(8) open_scan {
    float mean;
    uint16_t cpis; //!< in the mean
    bool detected;
};

//! The beam position of one CPI.
struct beam_step {
    int position;
    int left; //!< the position whose visit ended just before this CPI; −1 if none did
};

/*!
 * Every CPI of a visit is tested against the map as it was before the visit. The mean of the first
 * scan_cpis is learnt once the beam has left. A visit that lost too many CPIs to give so many stays
 * open until the next, so that the multipliers hold for every scan.
 */
struct clutter_rule {
    float weight;
    int censor_scans;
    int freeze_after_scans; //!< 0: never
    int multipliers;        //!< how many the table has
    int scan_cpis;

    //! Which plane of open scans a position has. Scans of one CPI never outlast their visit, and so
    //! share a plane.
    GPURADAR_HOST_DEVICE int open_plane(int position) const { return scan_cpis > 1 ? position : 0; }

    //! Nothing passes the threshold of a cell that has seen no scan.
    GPURADAR_HOST_DEVICE cell_level level(const clutter_cell& cell, const float* table) const
    {
        if (cell.scans == 0)
            return {0.0F, INFINITY};
        return {cell.mean,
                cell.mean * table[(cell.scans < multipliers ? cell.scans : multipliers) - 1]};
    }

    GPURADAR_HOST_DEVICE void observe(open_scan& scan, float power, bool detected) const
    {
        scan.detected = scan.detected || detected;
        if (scan.cpis < scan_cpis) {
            scan.mean += power / static_cast<float>(scan_cpis);
            ++scan.cpis;
        }
    }

    GPURADAR_HOST_DEVICE void end_visit(clutter_cell& cell, open_scan& scan) const
    {
        if (scan.cpis < scan_cpis)
            return;
        learn(cell, scan.mean, scan.detected);
        scan = open_scan{0.0F, 0, false};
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
