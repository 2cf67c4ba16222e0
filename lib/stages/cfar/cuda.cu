// SPDX-License-Identifier: GPL-3.0-or-later
// CFAR. For CA, GO and SO, each thread takes four rows by four cells. It sums its columns down the
// window into shared memory, then sums those along range. Sums only ever add: a running or prefix
// sum in float32 would lose the noise behind a strong target.
#include "detect/collector.cuh"
#include "stages/cfar/cell.h"
#include "stages/cfar/fused.cuh"
#include "stages/cfar/odd_rule.h"
#include "stages/cfar/spec.h"
#include "stages/cfar/spikes.cuh"
#include "stages/cfar/surveyor.cuh"

namespace gr::gpuradar::engine::cuda {

namespace {

struct cfar_job {
    map_batch maps;
    cfar_rule rule;
    hit_list hits;
    device_cube mask, threshold;
    odd_rule odd{};

    __device__ bool has_outputs() const
    {
        return mask.data != nullptr || threshold.data != nullptr;
    }

    //! By the usual window. Odd cells are left to cfar_odd_cell.
    __device__ void decide(int cpi, int channel, int row, int cell, float power, bool hit,
                           float level) const
    {
        if (odd.at(rule.shape, channel, row, cell).window == odd_cell::usual)
            record(cpi, channel, row, cell, power, hit, level);
    }

    __device__ void record(int cpi, int channel, int row, int cell, float power, bool hit,
                           float level) const
    {
        if (!isfinite(power))
            hits.spoil(cpi);
        else if (hit && cell >= rule.shape.own_begin && cell < rule.shape.own_end)
            hits.add(cpi, channel, row, cell);
        const size_t output_row = size_t{1} * cpi * rule.shape.rows + row;
        if (mask.data != nullptr)
            mask.row<uint8_t>(channel, output_row)[cell] = hit ? 1 : 0;
        if (threshold.data != nullptr)
            threshold.row<float>(channel, output_row)[cell] = level;
    }
};

//! Four values: of neighbouring cells when loaded, and of neighbouring rows in shared memory.
struct alignas(16) quad {
    float v[4];

    __device__ quad operator+(const quad& other) const
    {
        return {v[0] + other.v[0], v[1] + other.v[1], v[2] + other.v[2], v[3] + other.v[3]};
    }
};

template <bool Complex>
__device__ __forceinline__ quad load_powers(const map_plane& map, int row, int cell)
{
    const auto* from = reinterpret_cast<const float4*>(map.data + row * map.pitch) +
                       (Complex ? cell / 2 : cell / 4);
    const float4 a = __ldg(from);
    if constexpr (!Complex)
        return {a.x, a.y, a.z, a.w};
    const float4 b = __ldg(from + 1);
    return {power_of({a.x, a.y}), power_of({a.z, a.w}), power_of({b.x, b.y}), power_of({b.z, b.w})};
}

//! A tile's columns in shared memory, sorted by column modulo 4 so that threads never share a bank.
struct tile_columns {
    quad* mine;

    //! The column \p offset from the thread's first.
    __device__ quad& operator[](int offset) const
    {
        return mine[(offset & 3) * static_cast<int>(blockDim.x) + (offset >> 2)];
    }

    //! Adds to sums[j] the \p count columns from \p first + j.
    __device__ __forceinline__ void add_window(quad (&sums)[4], int first, int count) const
    {
        const tile_columns& column = *this;
        if (count < 3) {
            for (int i = 0; i < count; ++i)
#pragma unroll
                for (int j = 0; j < 4; ++j)
                    sums[j] = sums[j] + column[first + i + j];
            return;
        }
        quad common{};
#pragma unroll 4
        for (int i = 3; i < count; ++i)
            common = common + column[first + i];
        const quad head1 = column[first + 2] + common;
        const quad head2 = column[first + 1] + head1;
        const quad tail1 = column[first + count];
        const quad tail2 = tail1 + column[first + count + 1];
        sums[0] = sums[0] + column[first] + head2;
        sums[1] = sums[1] + head2 + tail1;
        sums[2] = sums[2] + head1 + tail2;
        sums[3] = sums[3] + common + tail2 + column[first + count + 2];
    }
};

//! For four rows from \p row and four cells: sums over all the window's rows, and over those
//! outside the guard. Indexed by cell, then row.
template <bool Complex>
__device__ __forceinline__ void sum_columns(const cfar_rule& rule, const map_plane& map, int row,
                                            int cell, quad (&whole)[4], quad (&outer)[4])
{
    const int reach = rule.window.doppler_reach();
    float in_whole[4] = {};
    float in_outer[4] = {};
    int source = rule.shape.wrap(row - reach);
    for (int first = -reach; first <= reach + 3; first += 4) {
        quad powers[4];
        float level[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            powers[i] = load_powers<Complex>(map, source, cell);
            level[i] = __ldg(rule.inverse_gain + source);
            source = source + 1 == rule.shape.rows ? 0 : source + 1;
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            // Row r of the four meets this row at the offset that row r − 1 met the one before at.
            const int down = first + i;
            in_whole[i] = down <= reach ? 1.0F : 0.0F;
            in_outer[i] = abs(down) > rule.window.guard_doppler ? in_whole[i] : 0.0F;
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                const float power = powers[i].v[j] * level[i];
#pragma unroll
                for (int r = 0; r < 4; ++r) {
                    whole[j].v[r] = fmaf(power, in_whole[(i - r) & 3], whole[j].v[r]);
                    outer[j].v[r] = fmaf(power, in_outer[(i - r) & 3], outer[j].v[r]);
                }
            }
        }
    }
}

//! The full decision for a column of four cells. Kept out of line, as few need it.
__device__ __noinline__ void decide_column(const cfar_job& job, int cpi, int channel, int row,
                                           int cell, quad powers, quad levels)
{
#pragma unroll
    for (int r = 0; r < 4; ++r)
        if (row + r < job.rule.shape.rows)
            job.decide(cpi, channel, row + r, cell, powers.v[r], powers.v[r] > levels.v[r],
                       levels.v[r]);
}

//! \p Halves: GO or SO. CA keeps all of its sum in one of them.
template <bool Complex, bool TwoD, bool Halves>
__global__ void __launch_bounds__(256, TwoD || Halves ? 3 : 4)
    cfar_means(const __grid_constant__ cfar_job job, int halo, unsigned tiles)
{
    extern __shared__ quad shared[];
    const cfar_rule& rule = job.rule;
    const design::cfar_window& window = rule.window;
    const int last_row = rule.shape.rows - 1;
    const int cells = rule.shape.cells;
    const int channel = blockIdx.y;
    const int cpi = blockIdx.z;
    const int width = 4 * blockDim.x;
    const int column = 4 * threadIdx.x;
    const int row = 4 * (blockIdx.x / tiles);
    const int cell = static_cast<int>(blockIdx.x % tiles) * (width - 2 * halo) - halo + column;
    const map_plane map = job.maps.plane(cpi, channel);
    const tile_columns whole_columns{shared + threadIdx.x};
    const tile_columns outer_columns{shared + width + threadIdx.x};

    quad tested[4] = {};
    quad whole[4] = {};
    quad outer[4] = {};
    if (cell >= 0 && cell < cells) {
#pragma unroll
        for (int r = 0; r < 4; ++r) {
            const quad powers = load_powers<Complex>(map, min(row + r, last_row), cell);
#pragma unroll
            for (int j = 0; j < 4; ++j)
                tested[j].v[r] = powers.v[j];
        }
        if constexpr (TwoD)
            sum_columns<Complex>(rule, map, row, cell, whole, outer);
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        const bool padding = cell + j >= cells;
        whole_columns[j] = padding ? quad{} : TwoD ? whole[j] : tested[j];
        if constexpr (TwoD)
            outer_columns[j] = padding ? quad{} : outer[j];
    }
    __syncthreads();
    if (column < halo || column >= width - halo || cell >= cells)
        return;

    const int reach = window.range_reach();
    const int guard = window.guard_range;
    quad near[4] = {};
    quad far[4] = {};
    if constexpr (TwoD && Halves) {
        outer_columns.add_window(near, -guard, guard);
        outer_columns.add_window(far, 1, guard);
    } else if constexpr (TwoD) {
        outer_columns.add_window(near, -guard, 2 * guard + 1);
    }
    whole_columns.add_window(near, -reach, window.train_range);
    whole_columns.add_window(Halves ? far : near, guard + 1, window.train_range);

    quad levels[4];
    const auto set_levels = [&](int j, int index) {
        const cfar_clipping clip = rule.clipping[index];
#pragma unroll
        for (int r = 0; r < 4; ++r) {
            const int at = min(row + r, last_row);
            const float factor = __ldg(rule.multiplier + at * rule.clippings + index) *
                                 (TwoD ? __ldg(rule.row_gain + at) : 1.0F);
            levels[j].v[r] = factor * (Halves ? rule.mean_of(near[j].v[r], far[j].v[r], clip)
                                              : near[j].v[r] * clip.near_scale);
        }
    };
    if (cell >= reach && cell + 3 < cells - reach) {
#pragma unroll
        for (int j = 0; j < 4; ++j)
            set_levels(j, reach);
    } else {
#pragma unroll
        for (int j = 0; j < 4; ++j)
            set_levels(j, window.clipping(min(cell + j, cells - 1), cells));
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        // Nearly every cell is plainly under its threshold, which a NaN isn't.
        bool quiet = !job.has_outputs();
#pragma unroll
        for (int r = 0; r < 4; ++r)
            quiet &= tested[j].v[r] < levels[j].v[r];
        if (!quiet && cell + j < cells)
            decide_column(job, cpi, channel, row, cell + j, tested[j], levels[j]);
    }
}

template <bool Complex, bool TwoD>
auto means_kernel(design::cfar_kind kind)
{
    return kind == design::cfar_kind::ca ? cfar_means<Complex, TwoD, false>
                                         : cfar_means<Complex, TwoD, true>;
}

//! OS, and windows too long for a tile.
struct cfar_any_cell {
    cfar_job job;

    __device__ void operator()(int channel, size_t batch_row, int cell) const
    {
        const cfar_rule& rule = job.rule;
        const int cpi = static_cast<unsigned>(batch_row) / rule.shape.rows;
        const int row = static_cast<unsigned>(batch_row) % rule.shape.rows;
        const map_plane map = job.maps.plane(cpi, channel);
        const float power = map.power(row, cell);
        if (rule.window.kind == design::cfar_kind::os && job.threshold.data == nullptr) {
            job.decide(cpi, channel, row, cell, power, rule.exceeds_ranked(map, row, cell, power),
                       0);
        } else {
            const float level = rule.level(map, row, cell).threshold;
            job.decide(cpi, channel, row, cell, power, power > level, level);
        }
    }
};

struct cfar_odd_cell {
    cfar_job job;

    __device__ void operator()(int channel, size_t batch_row, int cell) const
    {
        const cfar_rule& rule = job.rule;
        const int cpi = static_cast<unsigned>(batch_row) / rule.shape.rows;
        const int row = static_cast<unsigned>(batch_row) % rule.shape.rows;
        const odd_cell odd = job.odd.at(rule.shape, channel, row, cell);
        if (odd.window == odd_cell::usual)
            return;
        const map_plane map = job.maps.plane(cpi, channel);
        const float power = map.power(row, cell);
        const float level = job.odd.level(rule, map, row, cell, odd).threshold;
        job.record(cpi, channel, row, cell, power, power > level, level);
    }
};

struct cfar_level {
    map_batch maps;
    cfar_rule rule;
    odd_rule odd;

    __device__ cell_level operator()(int cpi, int channel, int row, int cell) const
    {
        return odd.level(rule, maps.plane(cpi, channel), row, cell,
                         odd.at(rule.shape, channel, row, cell));
    }
};

class cfar_detector : public detector
{
public:
    cfar_detector(const context& gpu, const cfar_spec& spec, const cfar_tables& tables)
        : d_gpu(gpu), d_clippings(gpu.upload<cfar_clipping>(tables.clippings)),
          d_multipliers(gpu.upload<float>(spec.multipliers.multiplier)),
          d_gains(gpu.upload<float>(tables.row_gain)),
          d_inverse_gains(gpu.upload<float>(tables.inverse_gain)),
          d_rule{map_shape(spec.input), spec.window,         spec.multipliers.clippings,
                 d_clippings.get(),     d_multipliers.get(), d_gains.get(),
                 d_inverse_gains.get()},
          d_collector(gpu, spec.input, spec.capacity, spec.max_cpis, spec.slots + spec.max_cpis),
          d_surveyor(gpu, spec),
          d_spikes(spec.rungs ? std::make_unique<spike_gauge>(gpu, spec) : nullptr),
          d_fused(spec.slots > 0 ? fused_search::make(gpu, spec, d_inverse_gains.get()) : nullptr),
          d_batch_ends(d_fused ? spec.slots : 0)
    {
        while (d_searched.size() < d_batch_ends.size())
            d_searched.push_back(make_event(gpu.device));
        if (!spec.odd)
            return;
        d_odd_tables = gpu.upload<odd_cell>(spec.odd->tables);
        if (!spec.odd->windows.empty()) {
            d_odd_windows = gpu.upload<odd_window>(spec.odd->windows);
            d_odd_offsets = gpu.upload<design::cell_offset>(spec.odd->offsets);
        }
        d_odd = {d_odd_tables.get(), d_odd_windows.get(), d_odd_offsets.get()};
    }

    void run(const cube& maps, const detector_outputs& out, const batch& cpis) override
    {
        d_odd.table_of = out.odd;
        search({{device_cube(maps), d_rule.shape},
                d_rule,
                d_collector.hits(),
                device_cube(out.mask),
                device_cube(out.threshold),
                d_odd},
               cpis.count);
        collect(maps, out, cpis.count, {});
    }

    bool is_fused() const override { return d_fused != nullptr; }

    void begin(transform& mtd, const cube& profiles, const cube& maps, int slot,
               const batch& cpis) override
    {
        if (!d_fused)
            return mtd.run(profiles, maps, cpis);
        d_fused->run(device_cube(profiles), device_cube(maps), d_collector.hits(slot), cpis.count);
        const auto unsearched = [this](const cube& all) {
            return cube{{all.channel.begin() + d_rule.shape.searched, all.channel.end()},
                        all.pitch};
        };
        if (const cube rest = unsearched(maps); !rest.channel.empty())
            mtd.run(unsearched(profiles), rest, cpis);
        const int last = slot + cpis.count - 1;
        std::fill_n(&d_batch_ends[slot], cpis.count, last);
        check(cudaEventRecord(d_searched[last].get(), d_gpu.enter()), "cudaEventRecord");
    }

    void finish(const cube& maps, const detector_outputs& out, int slot, const batch& cpis) override
    {
        if (!d_fused)
            return run(maps, out, cpis);
        const bool wants_thresholds = !out.threshold.channel.empty();
        if (wants_thresholds && d_spikes) {
            // They are raised as the hits are collected, which must therefore wait for them.
            write_thresholds(maps, out, cpis.count);
            return collect(maps, out, cpis.count, {slot, nullptr});
        }
        collect(maps, out, cpis.count,
                {slot, d_searched[d_batch_ends[slot + cpis.count - 1]].get()});
        if (wants_thresholds)
            write_thresholds(maps, out, cpis.count);
    }

    void abandon() override { d_collector.clear(); }

private:
    void write_thresholds(const cube& maps, const detector_outputs& out, int cpis) const
    {
        // A search of no cells, whose NaNs go to slots that are never collected.
        cfar_job job{{device_cube(maps), d_rule.shape},
                     d_rule,
                     d_collector.hits(static_cast<int>(d_searched.size())),
                     device_cube(out.mask),
                     device_cube(out.threshold)};
        job.rule.shape.own_end = 0;
        search(job, cpis);
    }

    void search(const cfar_job& job, int cpis) const
    {
        const map_shape& shape = d_rule.shape;
        constexpr int longest_reach = 384;
        if (d_rule.window.kind == design::cfar_kind::os ||
            d_rule.window.range_reach() > longest_reach)
            for_each_cell(d_gpu, shape.searched, size_t{1} * shape.rows * cpis, shape.cells,
                          cfar_any_cell{job});
        else
            search_tiles(job, cpis);
        if (d_odd_tables)
            for_each_cell(d_gpu, shape.searched, size_t{1} * shape.rows * cpis, shape.cells,
                          cfar_odd_cell{job});
    }

    void collect(const cube& in, const detector_outputs& out, int cpis, earlier_search search)
    {
        const map_batch maps{device_cube(in), d_rule.shape};
        if (d_spikes) {
            const spike_job job = d_spikes->job(maps, d_rule, d_collector.hits(search.slot), out);
            d_collector.collect(
                maps, cpis, raised_level{job}, detector_kind::cfar, out.reports,
                d_surveyor.measurer(maps, d_rule, d_odd), search,
                [&](const context& gpu) { spike_gauge::sift(gpu, job, out, cpis); });
        } else {
            d_collector.collect(maps, cpis, cfar_level{maps, d_rule, d_odd}, detector_kind::cfar,
                                out.reports, d_surveyor.measurer(maps, d_rule, d_odd), search);
        }
    }

    void search_tiles(const cfar_job& job, int cpis) const
    {
        const map_shape& shape = d_rule.shape;
        const bool two_d = d_rule.window.doppler_reach() > 0;
        const int halo = round_up(d_rule.window.range_reach(), 4);
        const unsigned tiles = parts_of(shape.cells, 1024 - 2 * halo);
        const unsigned threads =
            round_up(parts_of<unsigned>(shape.cells, tiles) + 2 * halo, 128) / 4;
        const design::cfar_kind kind = d_rule.window.kind;
        const auto kernel =
            shape.is_complex
                ? (two_d ? means_kernel<true, true>(kind) : means_kernel<true, false>(kind))
                : (two_d ? means_kernel<false, true>(kind) : means_kernel<false, false>(kind));
        launch(d_gpu, kernel,
               {dim3(tiles * parts_of(shape.rows, 4), shape.searched, cpis), dim3(threads),
                (two_d ? 8 : 4) * threads * sizeof(quad)},
               job, halo, tiles);
    }

    context d_gpu;
    std::shared_ptr<cfar_clipping> d_clippings;
    std::shared_ptr<float> d_multipliers, d_gains, d_inverse_gains;
    cfar_rule d_rule;
    std::shared_ptr<odd_cell> d_odd_tables;
    std::shared_ptr<odd_window> d_odd_windows;
    std::shared_ptr<design::cell_offset> d_odd_offsets;
    odd_rule d_odd;
    collector d_collector;
    device_surveyor d_surveyor;
    std::unique_ptr<spike_gauge> d_spikes;
    std::unique_ptr<fused_search> d_fused;
    std::vector<int> d_batch_ends; //!< for each slot, the last one of the begin() that filled it
    std::vector<std::shared_ptr<CUevent_st>> d_searched; //!< behind the batch that ends in a slot
};

} // namespace

std::unique_ptr<detector> make(const context& gpu, const cfar_spec& spec)
{
    return std::make_unique<cfar_detector>(gpu, spec, cfar_tables(spec));
}

} // namespace gr::gpuradar::engine::cuda
