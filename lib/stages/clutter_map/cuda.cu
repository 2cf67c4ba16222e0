// SPDX-License-Identifier: GPL-3.0-or-later
// The clutter map. A thread takes one cell through the batch's CPIs in order.
#include "detect/collector.cuh"
#include "stages/clutter_map/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

//! Marks the CPIs that have a NaN or an infinity. It runs first, so that none of them is learnt.
struct find_spoilt {
    map_batch maps;
    hit_list hits;
    int first_row;
    unsigned rows;

    __device__ void operator()(int channel, size_t batch_row, int cell) const
    {
        const int cpi = batch_row / rows;
        if (!isfinite(maps.plane(cpi, channel).power(first_row + batch_row % rows, cell)))
            hits.spoil(cpi);
    }
};

//! Where a searched cell is in an array of planes, one for each beam position or CPI.
struct cell_index {
    int searched, first_row, rows, cells;

    __device__ size_t operator()(int plane, int channel, int row, int cell) const
    {
        return ((size_t{1} * plane * searched + channel) * rows + (row - first_row)) * cells + cell;
    }
};

struct scan_cell {
    map_batch maps;
    hit_list hits;
    cell_index index;
    clutter_rule rule;
    const float* multipliers;
    clutter_cell* memory;
    open_scan* open;
    cell_level* levels;
    const beam_step* steps;
    int cpis;
    bool frozen;

    __device__ void operator()(int channel, size_t searched_row, int cell) const
    {
        if (cell < maps.shape.own_begin || cell >= maps.shape.own_end)
            return;
        const int row = index.first_row + static_cast<int>(searched_row);
        for (int cpi = 0; cpi < cpis; ++cpi) {
            const beam_step step = steps[cpi];
            if (step.left >= 0) // even if this CPI is spoilt
                rule.end_visit(memory[index(step.left, channel, row, cell)],
                               open[index(rule.open_plane(step.left), channel, row, cell)]);
            if (hits.not_finite[cpi] != 0)
                continue;
            const clutter_cell known = memory[index(step.position, channel, row, cell)];
            const float power = maps.plane(cpi, channel).power(row, cell);
            const cell_level level = rule.level(known, multipliers);
            const bool detected = power > level.threshold;
            if (detected) {
                levels[index(cpi, channel, row, cell)] = level;
                hits.add(cpi, channel, row, cell);
            }
            if (!frozen)
                rule.observe(open[index(rule.open_plane(step.position), channel, row, cell)], power,
                             detected);
        }
    }
};

struct kept_level {
    const cell_level* levels;
    cell_index index;

    __device__ cell_level operator()(int cpi, int channel, int row, int cell) const
    {
        return levels[index(cpi, channel, row, cell)];
    }
};

class clutter_map : public clutter_detector
{
public:
    clutter_map(const context& gpu, const clutter_map_spec& spec)
        : d_gpu(gpu), d_shape(spec.input),
          d_rule(spec.rule), d_index{d_shape.searched, spec.first_row, spec.rows, d_shape.cells},
          d_multipliers(gpu.upload<float>(spec.multipliers)),
          d_memory(gpu.allocate<clutter_cell>(spec.cells_per_position() * spec.positions)),
          d_open(gpu.allocate<open_scan>(spec.open_scans())),
          d_levels(gpu.allocate<cell_level>(spec.cells_per_position() * spec.max_cpis)),
          d_steps(gpu.allocate<beam_step>(spec.max_cpis)),
          d_collector(gpu, spec.input, spec.capacity, spec.max_cpis)
    {
    }

    void run(const cube& in, const cube& reports, const std::vector<beam_step>& steps,
             bool frozen) override
    {
        const int cpis = static_cast<int>(steps.size());
        const map_batch maps{device_cube(in), d_shape};
        const hit_list hits = d_collector.hits();
        send(d_steps.get(), steps);
        for_each_cell(
            d_gpu, d_shape.channels, size_t{1} * d_index.rows * cpis, d_shape.cells,
            find_spoilt{maps, hits, d_index.first_row, static_cast<unsigned>(d_index.rows)});
        for_each_cell(d_gpu, d_shape.searched, d_index.rows, d_shape.cells,
                      scan_cell{maps, hits, d_index, d_rule, d_multipliers.get(), d_memory.get(),
                                d_open.get(), d_levels.get(), d_steps.get(), cpis, frozen});
        d_collector.collect(maps, cpis, kept_level{d_levels.get(), d_index},
                            detector_kind::clutter_map, reports);
    }

    void retune(const std::vector<float>& multipliers) override
    {
        send(d_multipliers.get(), multipliers);
    }

private:
    template <typename T>
    void send(T* to, const std::vector<T>& values) const
    {
        check(cudaMemcpyAsync(to, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice,
                              d_gpu.enter()),
              "cudaMemcpyAsync");
    }

    context d_gpu;
    map_shape d_shape;
    clutter_rule d_rule;
    cell_index d_index;
    std::shared_ptr<float> d_multipliers;
    std::shared_ptr<clutter_cell> d_memory;
    std::shared_ptr<open_scan> d_open;
    std::shared_ptr<cell_level> d_levels;
    std::shared_ptr<beam_step> d_steps;
    collector d_collector;
};

} // namespace

std::unique_ptr<clutter_detector> make(const context& gpu, const clutter_map_spec& spec)
{
    return std::make_unique<clutter_map>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
