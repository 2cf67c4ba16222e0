// SPDX-License-Identifier: GPL-3.0-or-later
// Range walk, one band of a whole batch at a time.
#include "device/cuda/launch.cuh"
#include "stages/doppler/walk.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct move_cell {
    device_cube in, out;
    const pulse_shift* shifts;
    unsigned pulses;
    int cells;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const pulse_shift& shift = shifts[static_cast<unsigned>(row) % pulses];
        const float2* from = in.row<float2>(channel, row);
        float2 sum{0, 0};
#pragma unroll
        for (int tap = 0; tap < pulse_shift::taps; ++tap)
            if (const int at = cell + shift.first + tap; at >= 0 && at < cells)
                accumulate(sum, from[at], shift.weights[tap]);
        out.row<float2>(channel, row)[cell] = sum;
    }
};

struct copy_band {
    device_cube plain, out;
    walk_band band;
    int bins, rows;

    __device__ void operator()(int channel, size_t batch_row, int word) const
    {
        const size_t cpi = static_cast<unsigned>(batch_row) / band.rows;
        const int row = static_cast<unsigned>(batch_row) % band.rows;
        out.row<float>(channel, cpi * rows + band.first_row + row)[word] =
            plain.row<float>(channel, cpi * bins + band.fft_row(row, bins))[word];
    }
};

//! Device memory for a batch, arranged as a ring has it.
struct scratch_cube {
    scratch_cube(const context& gpu, const layout& shape, int cpis)
    {
        rows.pitch = round_up(shape.item_size(), 128);
        const size_t channel_bytes = rows.pitch * shape.rows * cpis;
        memory = gpu.allocate<std::byte>(channel_bytes * shape.channels);
        for (int channel = 0; channel < shape.channels; ++channel)
            rows.channel.push_back(memory.get() + channel * channel_bytes);
    }

    std::shared_ptr<std::byte> memory;
    cube rows;
};

class walk_engine : public transform
{
public:
    walk_engine(const context& gpu, const walk_spec& spec)
        : d_gpu(gpu), d_rows(spec.output.rows), d_plan(spec, spec.input.channels, spec.max_cpis),
          d_shifts(gpu.upload<pulse_shift>(d_plan.shifts)), d_plain(make(gpu, d_plan.plain)),
          d_moved(gpu, d_plan.plain.input, spec.max_cpis),
          d_map(gpu, d_plan.plain.output, spec.max_cpis)
    {
        if (d_plan.canceller) {
            d_canceller = make(gpu, *d_plan.canceller);
            d_cancelled.emplace(gpu, d_plan.plain.input, spec.max_cpis);
        }
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        if (d_canceller)
            d_canceller->run(in, d_cancelled->rows, cpis);
        const device_cube cancelled(d_canceller ? d_cancelled->rows : in);
        const layout& map = d_plan.plain.output;
        const unsigned pulses = d_plan.plain.input.rows;
        const pulse_shift* shifts = d_shifts.get();
        for (const walk_band& band : d_plan.bands) {
            for_each_cell(
                d_gpu, map.channels, size_t{pulses} * cpis.count, map.cells,
                move_cell{cancelled, device_cube(d_moved.rows), shifts, pulses, map.cells});
            d_plain->run(d_moved.rows, d_map.rows, cpis);
            for_each_cell(
                d_gpu, map.channels, size_t{1} * band.rows * cpis.count,
                static_cast<int>(map.item_size() / sizeof(float)),
                copy_band{device_cube(d_map.rows), device_cube(out), band, map.rows, d_rows});
            shifts += pulses;
        }
    }

private:
    context d_gpu;
    int d_rows;
    walk_plan d_plan;
    std::shared_ptr<pulse_shift> d_shifts;
    std::unique_ptr<transform> d_plain, d_canceller;
    scratch_cube d_moved, d_map;
    std::optional<scratch_cube> d_cancelled;
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const walk_spec& spec)
{
    return std::make_unique<walk_engine>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
