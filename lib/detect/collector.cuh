// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/hit_list.cuh"
#include "device/cuda/launch.cuh"
#include "device/map_cells.h"

#include <cub/block/block_scan.cuh>

#include <array>
#include <cstring>
#include <functional>

/*
 * From cells over their threshold to ordered reports. A detector's kernel only sets a bit for each
 * hit and counts it for its row. A scan of the counts then gives each row its place in the report,
 * so the order, and what is lost when a report overflows, never depend on timing. Records go
 * straight to host memory. Bits and counts are cleared as they are read.
 */
namespace gr::gpuradar::engine::cuda {

struct map_batch {
    device_cube rows;
    map_shape shape;

    __device__ map_plane plane(int cpi, int channel) const
    {
        return {rows.row<std::byte>(channel, size_t{1} * cpi * shape.rows), rows.pitch,
                shape.is_complex};
    }
};

struct report_batch {
    std::byte* data;
    size_t pitch;
    int capacity;
    unsigned* places; //!< of each row's first record

    __host__ __device__ report_header* at(int cpi) const
    {
        return reinterpret_cast<report_header*>(data + cpi * pitch);
    }
};

constexpr int scan_threads = 512;

//! A block for each CPI.
static __global__ void __launch_bounds__(scan_threads)
    place_rows(const map_batch maps, const hit_list hits, const report_batch reports)
{
    using scan = cub::BlockScan<uint64_t, scan_threads>;
    __shared__ typename scan::TempStorage storage;
    const int cpi = blockIdx.x;

    // MTD spreads a NaN over every Doppler bin, so one row speaks for a channel that isn't
    // searched.
    bool spoilt = hits.not_finite[cpi] != 0;
    for (int channel = maps.shape.searched; channel < maps.shape.channels; ++channel)
        for (int cell = threadIdx.x; cell < maps.shape.cells; cell += scan_threads)
            spoilt |= !isfinite(maps.plane(cpi, channel).power(0, cell));
    spoilt = __syncthreads_or(spoilt) != 0;

    const size_t first = size_t{hits.rows_per_cpi} * cpi;
    const unsigned each = (hits.rows_per_cpi + scan_threads - 1) / scan_threads;
    const unsigned begin = min(threadIdx.x * each, hits.rows_per_cpi);
    const unsigned end = min(begin + each, hits.rows_per_cpi);
    uint64_t mine = 0;
    for (unsigned row = begin; row < end; ++row)
        mine += hits.counts[first + row];
    uint64_t place = 0;
    uint64_t found = 0;
    scan(storage).ExclusiveSum(mine, place, found);
    for (unsigned row = begin; row < end && mine > 0; ++row) {
        reports.places[first + row] = spoilt || place > reports.capacity ? reports.capacity : place;
        place += hits.counts[first + row];
    }
    if (threadIdx.x == 0) {
        report_header header{};
        close_report(header, found, reports.capacity, !spoilt);
        *reports.at(cpi) = header;
        hits.not_finite[cpi] = 0;
    }
}

constexpr int record_warps = 8;

struct nothing_more {
    __device__ void operator()(int, int, bool, unsigned, const detection&) const {}
    void finish(int, report_header&) const {}
};

//! A warp for each row. level(cpi, channel, row, cell) gives a cell_level, and the warp calls
//! more(cpi, channel, has_one, slot, record) for each 32 cells that have records. The host then
//! calls more.finish(cpi, report).
template <typename Level, typename More>
__global__ void __launch_bounds__(32 * record_warps)
    write_records(const map_batch maps, const hit_list hits, const report_batch reports,
                  const Level level, const detector_kind detector, const More more,
                  const int first_cpi)
{
    const int cpi = first_cpi + blockIdx.y;
    const unsigned row_in_cpi = blockIdx.x * record_warps + threadIdx.y;
    const size_t index = size_t{hits.rows_per_cpi} * cpi + row_in_cpi;
    unsigned left = row_in_cpi < hits.rows_per_cpi ? hits.counts[index] : 0;
    if (left == 0)
        return;
    const int channel = row_in_cpi / hits.rows_per_map;
    const int row = row_in_cpi % hits.rows_per_map;
    const unsigned thread = threadIdx.x;
    auto* records = reinterpret_cast<detection*>(reports.at(cpi) + 1);
    unsigned* bits = hits.bits + index * hits.words_per_row;
    unsigned place = reports.places[index];

    for (unsigned first_word = 0; left > 0; first_word += 32) {
        const unsigned mine =
            first_word + thread < hits.words_per_row ? bits[first_word + thread] : 0;
        if (mine != 0)
            bits[first_word + thread] = 0;
        for (unsigned busy = __ballot_sync(~0U, mine != 0); busy != 0; busy &= busy - 1) {
            const int owner = __ffs(busy) - 1;
            const unsigned word = __shfl_sync(~0U, mine, owner);
            const unsigned slot = place + __popc(word & ((1U << thread) - 1));
            const bool has_one = (word >> thread & 1U) != 0 && slot < reports.capacity;
            detection found{};
            if (has_one) {
                const int cell = (first_word + owner) * 32 + thread;
                found = describe_cell(
                    maps.shape, [&](int other) { return maps.plane(cpi, other); }, channel, row,
                    cell, level(cpi, channel, row, cell), detector);
                records[slot] = found;
            }
            more(cpi, channel, has_one, slot, found);
            place += __popc(word);
            left -= __popc(word);
        }
    }
    __syncwarp();
    if (thread == 0)
        hits.counts[index] = 0;
}

//! Hits that were searched for some time ago: their first slot, and an event behind their kernel.
struct earlier_search {
    int slot = 0;
    cudaEvent_t done = nullptr;
};

class collector
{
public:
    //! It collects up to \p max_cpis at a time, and has \p slots for CPIs' hits if that is more.
    collector(const context& gpu, const layout& map, int capacity, int max_cpis, int slots = 0)
        : d_gpu(gpu), d_aside{gpu.device, make_stream(gpu.device, true)},
          d_event(make_event(gpu.device))
    {
        for (std::shared_ptr<CUevent_st>& event : d_written)
            event = make_event(gpu.device);
        slots = std::max(slots, max_cpis);
        const unsigned rows = map.searched * map.rows;
        const unsigned words = parts_of(map.cells, 32);
        const size_t all_rows = size_t{rows} * slots;
        const size_t pitch = sizeof(report_header) + capacity * sizeof(detection);
        d_words = all_rows * (words + 2) + slots;
        d_memory = gpu.allocate<unsigned>(d_words);
        d_host_memory = allocate_pinned(gpu.device, pitch * max_cpis);
        unsigned* counts = d_memory.get() + all_rows * words;
        d_hits = {d_memory.get(), counts, counts + 2 * all_rows, static_cast<unsigned>(map.rows),
                  rows,           words};
        d_reports = {d_host_memory.get(), pitch, capacity, counts + all_rows};
    }

    //! The list whose CPI 0 is in \p slot.
    hit_list hits(int slot = 0) const
    {
        hit_list moved = d_hits;
        moved.bits += size_t{1} * slot * moved.rows_per_cpi * moved.words_per_row;
        moved.counts += size_t{1} * slot * moved.rows_per_cpi;
        moved.not_finite += slot;
        return moved;
    }

    //! Drops the hits that haven't been collected.
    void clear()
    {
        check(cudaMemsetAsync(d_memory.get(), 0, d_words * sizeof(unsigned), d_gpu.enter()),
              "cudaMemsetAsync");
    }

    //! Turns the hits that queued kernels add into reports, and waits for them. \p sift may first
    //! queue kernels that take some out, on the stream that it is given.
    template <typename Level, typename More = nothing_more>
    void collect(const map_batch& maps, int cpis, const Level& level, detector_kind detector,
                 const cube& reports, const More& more = {}, earlier_search search = {},
                 const std::function<void(const context&)>& sift = {})
    {
        // These kernels are small and wait on memory, so the lane's next ones may as well run
        // beside them. But a lone small CPI has no next ones, and changing streams would only delay
        // it.
        constexpr size_t few_cells = 1 << 20;
        const bool lone = cpis == 1 && size_t{d_hits.rows_per_cpi} * maps.shape.cells < few_cells;
        const context& writer = lone ? d_gpu : d_aside;
        if (!lone) {
            if (search.done == nullptr)
                check(cudaEventRecord(search.done = d_event.get(), d_gpu.enter()),
                      "cudaEventRecord");
            check(cudaStreamWaitEvent(d_aside.enter(), search.done), "cudaStreamWaitEvent");
        }
        if (sift)
            sift(writer);
        const hit_list found = hits(search.slot);
        launch(writer, place_rows, {dim3(cpis), dim3(scan_threads)}, maps, found, d_reports);
        // Where there are many records, the host takes those of one part while the next is written.
        constexpr size_t many_records = 4096;
        const int parts = d_records_per_cpi * cpis < many_records ? 1 : most_parts;
        const int each = parts_of(cpis, parts);
        for (int first = 0; first < cpis; first += each) {
            launch(writer, write_records<Level, More>,
                   {dim3(parts_of<unsigned>(found.rows_per_cpi, record_warps),
                         std::min(each, cpis - first)),
                    dim3(32, record_warps)},
                   maps, found, d_reports, level, detector, more, first);
            check(cudaEventRecord(d_written[first / each].get(), writer.enter()),
                  "cudaEventRecord");
        }
        for (int cpi = 0; cpi < cpis; ++cpi) {
            if (cpi % each == 0)
                check(cudaEventSynchronize(d_written[cpi / each].get()), "a kernel or copy");
            const report_header* made = d_reports.at(cpi);
            d_records_per_cpi = made->stored;
            std::memcpy(reports.row<void>(0, cpi), made,
                        sizeof *made + made->stored * sizeof(detection));
            more.finish(cpi, *reports.row<report_header>(0, cpi));
        }
    }

private:
    static constexpr int most_parts = 4;

    context d_gpu;
    context d_aside;
    std::shared_ptr<CUevent_st> d_event;
    std::array<std::shared_ptr<CUevent_st>, most_parts> d_written;
    size_t d_records_per_cpi = 0;
    size_t d_words;
    std::shared_ptr<unsigned> d_memory;
    std::shared_ptr<std::byte> d_host_memory;
    hit_list d_hits{};
    report_batch d_reports{};
};

} // namespace gr::gpuradar::engine::cuda
