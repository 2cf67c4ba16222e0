// SPDX-License-Identifier: GPL-3.0-or-later
// CFAR a row at a time, in loops along range that the compiler vectorises.
#include "detect/report_writer.h"
#include "device/cpu/rows.h"
#include "device/cpu/simd.h"
#include "stages/cfar/cell.h"
#include "stages/cfar/cpu_spikes.h"
#include "stages/cfar/odd_rule.h"
#include "stages/cfar/spec.h"
#include "stages/cfar/surveyor.h"

#include <optional>
#include <utility>
#include <volk/volk_alloc.hh>

namespace gr::gpuradar::engine::cpu {

namespace {

using design::cfar_kind;

constexpr int line_floats = 16;

//! A row of sums. Its first term is written over the last row's, which saves clearing them.
class row_sum
{
public:
    //! The \p margin at each end stays zero.
    explicit row_sum(int cells, int margin = 0)
        : d_first(round_up(margin, line_floats)), d_sums(d_first + cells + margin), d_cells(cells)
    {
    }

    void restart() { d_empty = true; }

    GPURADAR_INLINE void add(const float* __restrict values, float weight = 1.0F)
    {
        float* __restrict sums = &d_sums[d_first];
        if (std::exchange(d_empty, false))
            for (int i = 0, end = d_cells; i < end; ++i)
                sums[i] = values[i] * weight;
        else
            for (int i = 0, end = d_cells; i < end; ++i)
                sums[i] += values[i] * weight;
    }

    const float* data() const { return &d_sums[d_first]; }

private:
    size_t d_first;
    volk::vector<float> d_sums;
    int d_cells;
    bool d_empty = true;
};

//! Writes the sums of 2 or 4 \p terms that are \p apart.
GPURADAR_INLINE inline void add_terms(float* __restrict sums, const float* __restrict values,
                                      int terms, ptrdiff_t apart, int count)
{
    if (terms == 2)
        for (int i = 0; i < count; ++i)
            sums[i] = values[i] + values[i + apart];
    else
        for (int i = 0; i < count; ++i)
            sums[i] =
                (values[i] + values[i + apart]) + (values[i + 2 * apart] + values[i + 3 * apart]);
}

GPURADAR_INLINE inline bool any_over(const float* power, const float* threshold, int begin, int end)
{
    int over = 0;
    for (int cell = begin; cell < end; ++cell)
        over |= power[cell] > threshold[cell] ? -1 : 0;
    return over != 0;
}

class cfar_detector : public detector
{
public:
    explicit cfar_detector(const cfar_spec& spec)
        : d_spec(spec), d_tables(spec), d_rule{map_shape(spec.input),
                                               spec.window,
                                               spec.multipliers.clippings,
                                               d_tables.clippings.data(),
                                               d_spec.multipliers.multiplier.data(),
                                               d_tables.row_gain.data(),
                                               d_tables.inverse_gain.data()},
          d_cells(spec.input.cells), d_reach(spec.window.range_reach()), d_whole(d_cells, d_reach),
          d_outer(d_whole), d_near(d_cells), d_far(d_cells), d_doubled(d_cells + 2 * d_reach),
          d_spare(d_doubled), d_threshold(d_cells),
          d_powers(d_rule.shape.is_complex ? size_t{1} * spec.input.rows * d_cells : 0)
    {
        if (spec.rungs)
            d_spikes.emplace(spec);
        if (spec.odd)
            d_odd = {spec.odd->tables.data(), spec.odd->windows.data(), spec.odd->offsets.data()};
    }

    void run(const cube& maps, const detector_outputs& out, const batch& cpis) override
    {
        const map_shape& shape = d_rule.shape;
        d_odd.table_of = out.odd;
        for (int cpi = 0; cpi < cpis.count; ++cpi) {
            report_writer report(shape, maps, out.reports, cpi, d_spec.capacity,
                                 detector_kind::cfar);
            bool finite = true;
            for (int channel = 0; channel < shape.searched; ++channel) {
                const map_plane map = as_power(report.plane(channel));
                if (d_spikes)
                    d_spikes->begin_map();
                for (int row = 0; row < shape.rows; ++row) {
                    with_wide_loops([&]() GPURADAR_INLINE {
                        finite = finite && all_finite(map, row, d_cells);
                        find_thresholds(map, row, !out.threshold.channel.empty());
                    });
                    if (d_spikes)
                        raise_thresholds(map, row, out);
                    if (d_spec.odd)
                        set_odd_thresholds(map, channel, row);
                    report_row(map, channel, row, size_t{1} * cpi * shape.rows + row, out, report);
                }
            }
            // MTD spreads a NaN over every Doppler bin, so one row speaks for the other channels.
            for (int channel = shape.searched; channel < shape.channels; ++channel)
                finite = finite && report.row_is_finite(channel, 0);
            report.close(finite);
            report_header& closed = *out.reports.row<report_header>(0, cpi);
            d_surveyor.add_to(closed, [&](uint64_t index) {
                const detection& peak = records_of<detection>(&closed)[index];
                return d_surveyor.measure(report.plane(peak.channel), peak);
            });
            const hidden_peak_finder hidden(d_rule, d_odd, d_surveyor.reach());
            if (d_spec.hides_peaks)
                d_surveyor.add_hidden_to(closed, [&](uint64_t index, int way) {
                    const detection& peak = records_of<detection>(&closed)[index];
                    return hidden.find(report.plane(peak.channel), peak.channel, peak.doppler_bin,
                                       peak.range_cell, way);
                });
        }
    }

private:
    map_plane as_power(const map_plane& map)
    {
        if (!map.is_complex)
            return map;
        auto* powers = reinterpret_cast<std::byte*>(d_powers.data());
        const size_t pitch = d_cells * sizeof(float);
        for (int row = 0; row < d_rule.shape.rows; ++row)
            store_map_cells(powers + row * pitch, 0,
                            reinterpret_cast<const sample*>(map.at(row, 0)), d_cells, true);
        return {powers, pitch, false};
    }

    GPURADAR_INLINE void find_thresholds(const map_plane& map, int row, bool wants_threshold)
    {
        if (d_rule.window.kind != cfar_kind::os) {
            threshold_from_means(map, row);
        } else if (wants_threshold) {
            for (int cell = 0; cell < d_cells; ++cell)
                d_threshold[cell] = d_rule.level(map, row, cell).threshold;
        } else {
            decide_by_rank(map, row);
        }
    }

    //! Raises a row's thresholds for spiky clutter, unless that can change no output.
    void raise_thresholds(const map_plane& map, int row, const detector_outputs& out)
    {
        const float* power = map.at(row, 0);
        const bool everywhere = !out.threshold.channel.empty();
        bool needed = everywhere;
        with_wide_loops([&]() GPURADAR_INLINE {
            needed = needed || any_over(power, d_threshold.data(), 0, d_cells);
        });
        if (!needed)
            return;
        const auto thresholds_of = [&](int other) {
            with_wide_loops([&]() GPURADAR_INLINE { find_thresholds(map, other, true); });
            return d_threshold.data();
        };
        d_spikes->count_around(map, row, thresholds_of);
        d_spikes->apply(row, power, thresholds_of(row), everywhere);
    }

    void set_odd_thresholds(const map_plane& map, int channel, int row)
    {
        for (int cell = 0; cell < d_cells; ++cell)
            if (const odd_cell odd = d_odd.at(d_rule.shape, channel, row, cell);
                odd.window != odd_cell::usual)
                d_threshold[cell] = d_odd.level(d_rule, map, row, cell, odd).threshold;
    }

    cell_level level(const map_plane& map, int channel, int row, int cell) const
    {
        cell_level found =
            d_odd.level(d_rule, map, row, cell, d_odd.at(d_rule.shape, channel, row, cell));
        if (d_spikes)
            found.threshold *= d_spikes->raise(row, cell);
        return found;
    }

    void report_row(const map_plane& map, int channel, int row, size_t output_row,
                    const detector_outputs& out, report_writer& report)
    {
        const float* power = map.at(row, 0);
        const float* threshold = d_threshold.data();
        const float* coming = map.at(d_rule.shape.wrap(row + d_rule.window.doppler_reach() + 1), 0);
        // Detections are rare, so cells are ruled out many at a time.
        constexpr int many = 256;
        for (int begin = d_rule.shape.own_begin; begin < d_rule.shape.own_end; begin += many) {
            const int end = std::min(begin + many, d_rule.shape.own_end);
            for (int cell = begin; cell < end; cell += line_floats)
                __builtin_prefetch(coming + cell);
            bool any = false;
            with_wide_loops([&]()
                                GPURADAR_INLINE { any = any_over(power, threshold, begin, end); });
            for (int cell = begin; any && cell < end; ++cell)
                if (power[cell] > threshold[cell])
                    report.add(channel, row, cell, [&] { return level(map, channel, row, cell); });
        }
        if (!out.mask.channel.empty())
            std::transform(power, power + d_cells, threshold,
                           out.mask.row<uint8_t>(channel, output_row), std::greater<>());
        if (!out.threshold.channel.empty())
            std::copy_n(threshold, d_cells, out.threshold.row<float>(channel, output_row));
    }

    //! OS by counting the training cells that each cell clears. Its threshold is then only put on
    //! the right side of its power.
    GPURADAR_INLINE void decide_by_rank(const map_plane& map, int row)
    {
        const design::cfar_window& window = d_rule.window;
        float* __restrict factor = d_doubled.data();
        float* __restrict needed = d_spare.data();
        for (int cell = 0; cell < d_cells; ++cell) {
            const int index = window.clipping(cell, d_cells);
            factor[cell] = d_rule.factor(row, index);
            needed[cell] = static_cast<float>(d_rule.clipping[index].rank);
        }
        const float* power = map.at(row, 0);
        for (int down = -window.doppler_reach(); down <= window.doppler_reach(); ++down) {
            const int other = d_rule.shape.wrap(row + down);
            const float* training = map.at(other, 0);
            const float level = d_rule.inverse_gain[other];
            for (int along = -d_reach; along <= d_reach; ++along) {
                if (std::abs(down) <= window.guard_doppler && std::abs(along) <= window.guard_range)
                    continue;
                const int end = std::min(d_cells, d_cells - along);
                for (int cell = std::max(-along, 0); cell < end; ++cell)
                    needed[cell] -=
                        power[cell] > training[cell + along] * level * factor[cell] ? 1.0F : 0.0F;
            }
        }
        for (int cell = 0; cell < d_cells; ++cell)
            d_threshold[cell] = needed[cell] > 0 ? INFINITY : -1.0F;
    }

    GPURADAR_INLINE void threshold_from_means(const map_plane& map, int row)
    {
        const design::cfar_window& window = d_rule.window;
        for (row_sum* sums : {&d_whole, &d_outer, &d_near, &d_far})
            sums->restart();
        for (int down = -window.doppler_reach(); down <= window.doppler_reach(); ++down) {
            const int other = d_rule.shape.wrap(row + down);
            d_whole.add(map.at(other, 0), d_rule.inverse_gain[other]);
            if (std::abs(down) > window.guard_doppler)
                d_outer.add(map.at(other, 0), d_rule.inverse_gain[other]);
        }
        add_windows(d_whole.data() - d_reach, -d_reach, window.guard_range + 1, window.train_range);
        if (window.train_doppler > 0) {
            add_windows(d_outer.data() - d_reach, -window.guard_range, 1, window.guard_range);
            if (window.kind == cfar_kind::ca)
                d_far.add(d_outer.data());
        }

        const cfar_rule rule = d_rule; // a copy that the stores can't alias
        const float* near = d_near.data();
        const float* far = d_far.data();
        float* __restrict threshold = d_threshold.data();
        const int cells = d_cells;
        const int whole_begin = std::min(d_reach, cells);
        const int whole_end = std::max(cells - d_reach, whole_begin);
        for (const auto& [begin, end] : {std::pair{0, whole_begin}, std::pair{whole_end, cells}})
            for (int cell = begin; cell < end; ++cell) {
                const int index = rule.window.clipping(cell, cells);
                threshold[cell] = rule.mean_of(near[cell], far[cell], rule.clipping[index]) *
                                  rule.factor(row, index);
            }
        if (whole_begin == whole_end)
            return;
        const cfar_clipping clip = rule.clipping[d_reach];
        const float factor = rule.factor(row, d_reach);
        for (int cell = whole_begin; cell < whole_end; ++cell)
            threshold[cell] = rule.mean_of(near[cell], far[cell], clip) * factor;
    }

    //! Adds to each half the \p count columns from its offset, as sums of 1, 2, 4 … columns. They
    //! only ever add: a running sum in float32 would lose the noise behind a strong target.
    GPURADAR_INLINE void add_windows(const float* sums, int near, int far, int count)
    {
        for (int width = 1;;) {
            if ((count & width) != 0) {
                d_near.add(sums + d_reach + near);
                d_far.add(sums + d_reach + far);
                near += width;
                far += width;
            }
            if (2 * width > count)
                return;
            const int terms = (count & 2 * width) != 0 ? 2 : 4;
            add_terms(d_spare.data(), sums, terms, width,
                      d_cells + 2 * d_reach - terms * width + 1);
            d_doubled.swap(d_spare);
            sums = d_doubled.data();
            width *= terms;
        }
    }

    cfar_spec d_spec;
    surveyor d_surveyor{d_spec};
    cfar_tables d_tables;
    cfar_rule d_rule;
    odd_rule d_odd;
    int d_cells;
    int d_reach;
    row_sum d_whole, d_outer; // down the window's rows, with d_reach zeros at each end
    row_sum d_near, d_far;
    volk::vector<float> d_doubled, d_spare, d_threshold;
    std::vector<float> d_powers;
    std::optional<spike_gauge> d_spikes;
};

} // namespace

std::unique_ptr<detector> make(host /*cpu*/, const cfar_spec& spec)
{
    return std::make_unique<cfar_detector>(spec);
}

} // namespace gr::gpuradar::engine::cpu
