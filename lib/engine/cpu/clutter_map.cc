// SPDX-License-Identifier: GPL-3.0-or-later
#include "engine/cpu/engines.h"
#include "engine/cpu/report_writer.h"
#include "engine/lane.h"

namespace gr::gpuradar::engine::cpu {

namespace {

class clutter_map : public clutter_detector
{
public:
    explicit clutter_map(const clutter_map_spec& spec)
        : d_spec(spec), d_shape(spec.input), d_memory(spec.cells_per_position() * spec.positions)
    {
    }

    void run(const cube& maps, const cube& reports, const std::vector<int>& positions,
             bool frozen) override
    {
        for (int cpi = 0; cpi < static_cast<int>(positions.size()); ++cpi) {
            report_writer report(d_shape, maps, reports, cpi, d_spec.capacity,
                                 detector_kind::clutter_map);
            bool finite = true;
            for (int channel = 0; channel < d_shape.channels; ++channel)
                for (int row = 0; row < d_spec.rows; ++row)
                    finite = finite && report.row_is_finite(channel, d_spec.first_row + row);
            if (finite)
                scan(report, &d_memory[d_spec.cells_per_position() * positions[cpi]], frozen);
            report.close(finite);
        }
    }

    void retune(const std::vector<float>& multipliers) override
    {
        d_spec.multipliers = multipliers;
    }

private:
    void scan(report_writer& report, clutter_cell* known, bool frozen) const
    {
        for (int channel = 0; channel < d_shape.searched; ++channel) {
            const map_plane map = report.plane(channel);
            for (int row = d_spec.first_row; row < d_spec.first_row + d_spec.rows;
                 ++row, known += d_shape.cells) {
                for (int cell = d_shape.own_begin; cell < d_shape.own_end; ++cell) {
                    const float power = map.power(row, cell);
                    const cell_level level =
                        d_spec.rule.level(known[cell], d_spec.multipliers.data());
                    if (power > level.threshold)
                        report.add(channel, row, cell, [&] { return level; });
                    if (!frozen)
                        d_spec.rule.learn(known[cell], power, power > level.threshold);
                }
            }
        }
    }

    clutter_map_spec d_spec;
    map_shape d_shape;
    std::vector<clutter_cell> d_memory;
};

} // namespace

std::unique_ptr<clutter_detector> make(const clutter_map_spec& spec)
{
    check_host_memory(spec.cells_per_position() * spec.positions * sizeof(clutter_cell));
    return std::make_unique<clutter_map>(spec);
}

} // namespace gr::gpuradar::engine::cpu
