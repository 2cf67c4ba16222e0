// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/survey.h"
#include "device/map_cells.h"
#include "stages/cfar/hidden_peaks.h"
#include "stages/cfar/spec.h"

#include <array>
#include <set>

namespace gr::gpuradar::engine {

//! Makes the surveys of a CFAR's peaks, on either back end.
class surveyor
{
public:
    explicit surveyor(const cfar_spec& spec) : d_shape(spec.input), d_window(spec.window)
    {
        const range_filters& filters = spec.input.range;
        const auto pulse = static_cast<int>(filters.filter.size());
        const auto period = static_cast<int>(filters.fft_window.size());
        d_step = design::survey_step(pulse);
        // A range FFT's sidelobes never end, and are lowest half its length away.
        d_reach = period > 0 ? std::min(period / 2, design::survey_reach(0) + period / 4)
                             : design::survey_reach(pulse);
        layout reports = spec.input;
        reports.kind = stream_kind::detections;
        reports.capacity = spec.capacity;
        d_item_size = reports.item_size();
    }

    GPURADAR_HOST_DEVICE static bool is_peak(const detection& found)
    {
        return found.power >= found.neighbours[0] && found.power >= found.neighbours[1] &&
               found.power >= found.neighbours[2] && found.power >= found.neighbours[3];
    }

    static constexpr int parts = design::survey_grid::blocks + design::survey_powers::beside;

    //! Measures one of the \c parts of the survey of a peak, so that threads can share them.
    GPURADAR_HOST_DEVICE void measure_part(const map_plane& map, int doppler_bin, int range_cell,
                                           int part, design::survey_powers& powers) const
    {
        const int row = doppler_bin - d_shape.first_bin;
        const int cell = range_cell - d_shape.first_cell;
        if (const int index = part - design::survey_grid::blocks; index >= 0) {
            const int other = (row + design::survey_powers::rows_to(index)) % d_shape.rows;
            powers.column[index] = map.power(d_shape.wrap(other), cell);
            return;
        }
        const design::survey_block block = grid_of(range_cell).block(part);
        const int block_row = d_shape.wrap(row + block.rows_on);
        float sum = 0.0F;
        // A fixed count, so that a GPU has all of a block's loads under way at once.
        for (int i = 0; i < design::survey_grid::block_cells; ++i)
            sum +=
                i < block.cells ? map.power(block_row, cell + block.first + i * block.step) : 0.0F;
        powers.mean[part] = block.cells > 0 ? sum / static_cast<float>(block.cells) : 0.0F;
    }

    design::survey_powers measure(const map_plane& map, const detection& peak) const
    {
        design::survey_powers powers{};
        for (int part = 0; part < parts; ++part)
            measure_part(map, peak.doppler_bin, peak.range_cell, part, powers);
        return powers;
    }

    //! Adds a closed report's surveys. powers_of(index) gives measure() of a record that is_peak().
    template <typename Powers>
    void add_to(report_header& report, Powers powers_of) const
    {
        for (uint64_t index = 0; index < report.stored; ++index) {
            const detection& found = records_of<detection>(&report)[index];
            if (!is_peak(found))
                continue;
            const design::survey made{d_window,
                                      found.channel,
                                      found.doppler_bin,
                                      found.range_cell,
                                      grid_of(found.range_cell),
                                      powers_of(index)};
            if (is_strong(found, made))
                design::add_survey(report, d_item_size, made);
        }
    }

    int reach() const { return d_reach; }

    //! Then adds each hidden peak once. found_by(index, way) gives hidden_peak_finder::find() of a
    //! record that is_peak().
    template <typename Found>
    void add_hidden_to(report_header& report, Found found_by) const
    {
        std::set<std::array<int, 3>> added;
        for (uint64_t index = 0; index < report.stored; ++index) {
            const detection& found = records_of<detection>(&report)[index];
            for (int way = 0; way < hidden_peak_finder::ways && is_peak(found); ++way)
                if (const design::hidden_peak peak = found_by(index, way);
                    peak.power > 0 &&
                    added.insert({found.channel, peak.doppler_bin, peak.range_cell}).second)
                    design::add_survey(report, d_item_size, design::survey::of_hidden(peak, found));
        }
    }

private:
    GPURADAR_HOST_DEVICE design::survey_grid grid_of(int range_cell) const
    {
        const int nearer = range_cell - d_shape.first_cell;
        const int farther = d_shape.cells - 1 - nearer;
        return {d_shape.rows, d_step, nearer < d_reach ? nearer : d_reach,
                farther < d_reach ? farther : d_reach};
    }

    //! Under 15 dB a target's sidelobes are lost in the noise, and false alarms would fill the
    //! room.
    static bool is_strong(const detection& peak, const design::survey& made)
    {
        int measured = 0;
        int far_under = 0;
        for (int side = 0; side < 2; ++side) {
            if (made.grid.block(side).cells == 0) // a side's blocks all have as many
                continue;
            measured += design::survey_grid::side_blocks;
            for (int index = side; index < design::survey_grid::own_blocks; index += 2)
                far_under += peak.power > 32 * made.powers.mean[index] ? 1 : 0;
        }
        return 2 * far_under >= measured;
    }

    map_shape d_shape;
    design::cfar_window d_window;
    int d_step;
    int d_reach;
    size_t d_item_size;
};

} // namespace gr::gpuradar::engine
