// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/cfar_window.h"

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

#include <algorithm>

/*
 * A survey is a set of power readings from the map, taken well away from one peak. A strong target
 * fills its own training cells with sidelobes, so CFAR surveys each strong peak, and the plot
 * extractor takes the noise from the groups of cells that no target reaches. Surveys follow a
 * report's stored records, as far as the item has room, and the header's first reserved word counts
 * them. Among them may be hidden peaks.
 */
namespace gr::gpuradar::design {

//! Evenly spaced cells of one row, counted from the peak.
struct survey_block {
    int rows_on; //!< modulo the map's rows
    int first;
    int step;
    int cells;
};

//! Where one peak's blocks lie: four on each side in its own row, and eight in other rows.
struct survey_grid {
    static constexpr int side_blocks = 4;
    static constexpr int own_blocks = 2 * side_blocks;
    static constexpr int blocks = 2 * own_blocks;
    static constexpr int block_cells = 16;

    int rows;
    int step;
    int nearer; //!< the distance of the outermost cell on that side
    int farther;

    GPURADAR_HOST_DEVICE survey_block block(int index) const
    {
        const bool own = index < own_blocks;
        const bool far = own || nearer == farther ? index % 2 == 1 : farther > nearer;
        const int outermost = far ? farther : nearer;
        const int fit = outermost / (2 * side_blocks * step); // in the outer half of the side
        const int cells = fit < block_cells ? fit : block_cells;
        const int distance = outermost - (own ? index / 2 * cells * step : 0);
        return {own ? 0 : (index - own_blocks + 1) * rows / (blocks - own_blocks + 1),
                far ? distance : -distance, far ? -step : step, cells};
    }
};

struct survey_powers {
    static constexpr int beside = 4;
    //! The rows from the peak to column[index]: −2, 2, −3 and 3. Its record has −1 and 1.
    GPURADAR_HOST_DEVICE static int rows_to(int index)
    {
        return (2 + index / 2) * (index % 2 == 0 ? -1 : 1);
    }

    float mean[survey_grid::blocks];
    float column[beside]; //!< at the peak's own range
};

//! A strong peak in a zone or under the minimum speed. It is no detection, but its sidelobes may
//! be.
struct hidden_peak {
    int doppler_bin;
    int range_cell;
    float power;
    float neighbours[4];
};

struct survey {
    cfar_window window;
    int channel;
    int doppler_bin;
    int range_cell;
    survey_grid grid;
    survey_powers powers;

    //! A hidden peak goes as a survey of no rows. It has the levels of a \p sidelobe of its own.
    static survey of_hidden(const hidden_peak& peak, const detection& sidelobe)
    {
        survey made{{}, sidelobe.channel, peak.doppler_bin, peak.range_cell, {}, {}};
        made.powers.mean[0] = peak.power;
        made.powers.mean[1] = sidelobe.noise;
        made.powers.mean[2] = sidelobe.threshold;
        std::copy_n(peak.neighbours, 4, made.powers.column);
        return made;
    }

    bool is_hidden_peak() const { return grid.rows == 0; }

    detection as_detection() const
    {
        detection made{static_cast<uint16_t>(channel),
                       detector_kind::cfar,
                       doppler_bin,
                       range_cell,
                       powers.mean[0],
                       powers.mean[1],
                       powers.mean[2],
                       {},
                       {}};
        std::copy_n(powers.column, 4, made.neighbours);
        return made;
    }
};

//! The cells by which a receiver's band limit lengthens an echo.
inline constexpr int ringing_cells = 32;

//! The spacing of a survey's cells. It grows with the pulse's length, since a long pulse may have a
//! narrow band, and then neighbouring cells are correlated.
inline int survey_step(int pulse_samples) { return std::min(1 + pulse_samples / 64, 4); }

//! How far from a peak its survey reads: far enough for a side's blocks to be beyond the echo.
inline int survey_reach(int pulse_samples)
{
    return pulse_samples + ringing_cells +
           survey_grid::side_blocks * survey_grid::block_cells * survey_step(pulse_samples);
}

inline uint64_t survey_count(const report_header& report) { return report.reserved[0]; }

inline void clear_surveys(report_header& report) { report.reserved[0] = 0; }

inline const survey* surveys_of(const report_header& report)
{
    return reinterpret_cast<const survey*>(records_of<detection>(&report) + report.stored);
}

//! How many surveys fit behind the records, in an item of \p item_size bytes.
inline uint64_t survey_room(const report_header& report, size_t item_size)
{
    return (item_size - sizeof report - report.stored * sizeof(detection)) / sizeof(survey);
}

//! Appends a survey to the report, if there is room. Call it once the records are stored.
inline void add_survey(report_header& report, size_t item_size, const survey& added)
{
    if (survey_count(report) < survey_room(report, item_size))
        reinterpret_cast<survey*>(records_of<detection>(&report) +
                                  report.stored)[report.reserved[0]++] = added;
}

} // namespace gr::gpuradar::design
