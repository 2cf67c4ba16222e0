// SPDX-License-Identifier: GPL-3.0-or-later
// CFAR a row at a time, in loops along range that the compiler vectorises.
#include "detect/report_writer.h"
#include "device/cpu/rows.h"
#include "stages/cfar/cell.h"
#include "stages/cfar/spec.h"
#include "stages/cfar/surveyor.h"

namespace gr::gpuradar::engine::cpu {

namespace {

using design::cfar_kind;

void add_to(float* __restrict sum, const float* __restrict values, float weight, int count)
{
    for (int i = 0; i < count; ++i)
        sum[i] += values[i] * weight;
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
          d_cells(spec.input.cells), d_reach(spec.window.range_reach()),
          d_whole(d_cells + 2 * d_reach), d_outer(d_whole), d_doubled(d_whole), d_near(d_cells),
          d_far(d_cells), d_threshold(d_cells),
          d_powers(d_rule.shape.is_complex ? size_t{1} * spec.input.rows * d_cells : 0)
    {
    }

    void run(const cube& maps, const detector_outputs& out, const batch& cpis) override
    {
        const map_shape& shape = d_rule.shape;
        for (int cpi = 0; cpi < cpis.count; ++cpi) {
            report_writer report(shape, maps, out.reports, cpi, d_spec.capacity,
                                 detector_kind::cfar);
            bool finite = true;
            for (int channel = 0; channel < shape.searched; ++channel) {
                const map_plane map = as_power(report.plane(channel));
                for (int row = 0; row < shape.rows; ++row) {
                    finite = finite && report.row_is_finite(channel, row);
                    search_row(map, channel, row, size_t{1} * cpi * shape.rows + row, out, report);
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

    void search_row(const map_plane& map, int channel, int row, size_t output_row,
                    const detector_outputs& out, report_writer& report)
    {
        const float* power = map.at(row, 0);
        const bool wants_threshold = !out.threshold.channel.empty();
        if (d_rule.window.kind != cfar_kind::os) {
            threshold_from_means(map, row);
        } else if (wants_threshold) {
            for (int cell = 0; cell < d_cells; ++cell)
                d_threshold[cell] = d_rule.level(map, row, cell).threshold;
        } else {
            decide_by_rank(map, row);
        }
        const float* threshold = d_threshold.data();
        for (int cell = d_rule.shape.own_begin, end = d_rule.shape.own_end; cell < end; ++cell)
            if (power[cell] > threshold[cell])
                report.add(channel, row, cell, [&] { return d_rule.level(map, row, cell); });
        if (!out.mask.channel.empty())
            std::transform(power, power + d_cells, threshold,
                           out.mask.row<uint8_t>(channel, output_row), std::greater<>());
        if (wants_threshold)
            std::copy_n(threshold, d_cells, out.threshold.row<float>(channel, output_row));
    }

    //! OS by counting the training cells that each cell clears. Its threshold is then only put on
    //! the right side of its power.
    void decide_by_rank(const map_plane& map, int row)
    {
        const design::cfar_window& window = d_rule.window;
        float* __restrict factor = d_near.data();
        float* __restrict needed = d_far.data();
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

    void threshold_from_means(const map_plane& map, int row)
    {
        const design::cfar_window& window = d_rule.window;
        for (std::vector<float>* sums : {&d_whole, &d_outer, &d_near, &d_far})
            std::fill(sums->begin(), sums->end(), 0.0F);
        for (int down = -window.doppler_reach(); down <= window.doppler_reach(); ++down) {
            const int other = d_rule.shape.wrap(row + down);
            add_to(&d_whole[d_reach], map.at(other, 0), d_rule.inverse_gain[other], d_cells);
            if (std::abs(down) > window.guard_doppler)
                add_to(&d_outer[d_reach], map.at(other, 0), d_rule.inverse_gain[other], d_cells);
        }
        add_windows(d_whole, -d_reach, window.guard_range + 1, window.train_range);
        if (window.train_doppler > 0) {
            add_windows(d_outer, -window.guard_range, 1, window.guard_range);
            if (window.kind == cfar_kind::ca)
                add_to(d_far.data(), &d_outer[d_reach], 1.0F, d_cells);
        }

        const auto set = [&](int begin, int end, int index) {
            const cfar_rule rule = d_rule; // a copy that the stores can't alias
            const cfar_clipping clip = rule.clipping[index];
            const float factor = rule.factor(row, index);
            for (int cell = begin; cell < end; ++cell)
                d_threshold[cell] = rule.mean_of(d_near[cell], d_far[cell], clip) * factor;
        };
        for (int cell = 0; cell < d_cells;) {
            const int end = cell == d_reach ? std::max(d_cells - d_reach, cell + 1) : cell + 1;
            set(cell, end, window.clipping(cell, d_cells));
            cell = end;
        }
    }

    //! Adds to each half the \p count columns from its offset, as sums of 1, 2, 4 … columns. They
    //! only ever add: a running sum in float32 would lose the noise behind a strong target.
    void add_windows(const std::vector<float>& columns, int near, int far, int count)
    {
        d_doubled = columns;
        float* sums = d_doubled.data();
        const int size = static_cast<int>(d_doubled.size());
        for (int width = 1; width <= count; width *= 2) {
            if ((count & width) != 0) {
                add_to(d_near.data(), sums + d_reach + near, 1.0F, d_cells);
                add_to(d_far.data(), sums + d_reach + far, 1.0F, d_cells);
                near += width;
                far += width;
            }
            if (2 * width <= count)
                for (int i = 0; i < size - width; ++i)
                    sums[i] += sums[i + width];
        }
    }

    cfar_spec d_spec;
    surveyor d_surveyor{d_spec};
    cfar_tables d_tables;
    cfar_rule d_rule;
    int d_cells;
    int d_reach;
    std::vector<float> d_whole, d_outer, d_doubled; // with d_reach zeros at each end
    std::vector<float> d_near, d_far, d_threshold;
    std::vector<float> d_powers;
};

} // namespace

std::unique_ptr<detector> make(host /*cpu*/, const cfar_spec& spec)
{
    return std::make_unique<cfar_detector>(spec);
}

} // namespace gr::gpuradar::engine::cpu
