// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/report_writer.h"
#include "device/cpu/rows.h"
#include "device/processor.h"
#include "stages/clutter_map/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

class clutter_map : public clutter_detector
{
public:
    explicit clutter_map(const clutter_map_spec& spec)
        : d_spec(spec), d_shape(spec.input), d_memory(spec.cells_per_position() * spec.positions),
          d_open(spec.open_scans())
    {
    }

    void run(const cube& maps, const cube& reports, const std::vector<beam_step>& steps,
             bool frozen) override
    {
        for (int cpi = 0; cpi < static_cast<int>(steps.size()); ++cpi) {
            if (steps[cpi].left >= 0)
                end_visit(steps[cpi].left);
            report_writer report(d_shape, maps, reports, cpi, d_spec.capacity,
                                 detector_kind::clutter_map);
            bool finite = true;
            for (int channel = 0; channel < d_shape.channels; ++channel)
                for (int row = 0; row < d_spec.rows; ++row)
                    finite = finite && report.row_is_finite(channel, d_spec.first_row + row);
            if (finite)
                search(report, steps[cpi].position, frozen);
            report.close(finite);
        }
    }

    void retune(const std::vector<float>& multipliers) override
    {
        d_spec.multipliers = multipliers;
    }

private:
    clutter_cell* memory_of(int position)
    {
        return &d_memory[d_spec.cells_per_position() * position];
    }

    open_scan* scan_of(int position)
    {
        return &d_open[d_spec.cells_per_position() * d_spec.rule.open_plane(position)];
    }

    void end_visit(int position)
    {
        clutter_cell* known = memory_of(position);
        open_scan* scan = scan_of(position);
        for (size_t cell = 0; cell < d_spec.cells_per_position(); ++cell)
            d_spec.rule.end_visit(known[cell], scan[cell]);
    }

    void search(report_writer& report, int position, bool frozen)
    {
        const clutter_cell* known = memory_of(position);
        open_scan* scan = scan_of(position);
        for (int channel = 0; channel < d_shape.searched; ++channel) {
            const map_plane map = report.plane(channel);
            for (int row = d_spec.first_row; row < d_spec.first_row + d_spec.rows;
                 ++row, known += d_shape.cells, scan += d_shape.cells) {
                for (int cell = d_shape.own_begin; cell < d_shape.own_end; ++cell) {
                    const float power = map.power(row, cell);
                    const cell_level level =
                        d_spec.rule.level(known[cell], d_spec.multipliers.data());
                    if (power > level.threshold)
                        report.add(channel, row, cell, [&] { return level; });
                    if (!frozen)
                        d_spec.rule.observe(scan[cell], power, power > level.threshold);
                }
            }
        }
    }

    clutter_map_spec d_spec;
    map_shape d_shape;
    std::vector<clutter_cell> d_memory;
    std::vector<open_scan> d_open;
};

} // namespace

std::unique_ptr<clutter_detector> make(host /*cpu*/, const clutter_map_spec& spec)
{
    check_host_memory(spec.bytes());
    return std::make_unique<clutter_map>(spec);
}

} // namespace gr::gpuradar::engine::cpu
