// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/fft_group.h"
#include "device/cuda/launch.cuh"
#include "device/cuda/vector_mixer.h"
#include "device/function_engine.h"
#include "stages/doppler/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

struct cancel_cell {
    device_cube in, out;
    const float* taps;
    int count;
    unsigned output_rows;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const size_t first = row + static_cast<unsigned>(row) / output_rows * (count - 1);
        out.row<float2>(channel, row)[cell] =
            cancel(in.row<float2>(channel, first) + cell, in.pitch, taps, count);
    }
};

//! Its rows are CPIs.
struct remove_cell_mean {
    device_cube in, out;
    const double* weights;
    int pulses;

    __device__ void operator()(int channel, size_t cpi, int cell) const
    {
        double real = 0.0;
        double imag = 0.0;
        for (int pulse = 0; pulse < pulses; ++pulse) {
            const float2 value = in.row<float2>(channel, cpi * pulses + pulse)[cell];
            real += weights[pulse] * value.x;
            imag += weights[pulse] * value.y;
        }
        for (size_t row = cpi * pulses; row < (cpi + 1) * pulses; ++row) {
            const float2 value = in.row<float2>(channel, row)[cell];
            out.row<float2>(channel, row)[cell] = {static_cast<float>(value.x - real),
                                                   static_cast<float>(value.y - imag)};
        }
    }
};

//! Numbers the range cells of all channels and CPIs through, from the first of a group.
struct column_group {
    device_cube rows;
    unsigned first_map, first_cell;
    unsigned cells, cpis, rows_per_cpi;

    //! The row of the member's map, and its \p cell there.
    __device__ std::byte* row(unsigned member, int row_index, int& cell) const
    {
        const unsigned map = first_map + (first_cell + member) / cells;
        cell = (first_cell + member) % cells;
        return rows.row<std::byte>(map / cpis, size_t{map % cpis} * rows_per_cpi + row_index);
    }
};

struct gather_columns {
    column_group in;
    float2* scratch;
    size_t width;
    const float* canceller;
    const float* window;
    int taps, pulses;

    __device__ void operator()(int, size_t pulse, int member) const
    {
        float2 value{0, 0};
        if (pulse < pulses) {
            int cell = 0;
            const auto* row = reinterpret_cast<const float2*>(in.row(member, pulse, cell));
            value = cancel(row + cell, in.rows.pitch, canceller, taps) * window[pulse];
        }
        scratch[pulse * width + member] = value;
    }
};

struct scatter_columns {
    column_group out;
    const float2* scratch;
    size_t width;
    int first_bin, bins;
    bool as_power;

    __device__ void operator()(int, size_t row, int member) const
    {
        const int bin = first_bin + static_cast<int>(row);
        int cell = 0;
        std::byte* to = out.row(member, row, cell);
        store_map_cell(to, cell, scratch[(bin < 0 ? bin + bins : bin) * width + member], as_power);
    }
};

class doppler_transform : public transform
{
public:
    doppler_transform(const context& gpu, const mtd_spec& spec)
        : d_gpu(gpu), d_spec(spec),
          d_ffts(gpu, spec.output.doppler.bins,
                 size_t{1} * spec.input.channels * spec.input.cells * spec.max_cpis,
                 fft_group::along::columns),
          d_canceller(gpu.upload<float>(to_floats(spec.canceller))),
          d_window(gpu.upload<float>(to_floats(spec.output.doppler.window)))
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const layout& map = d_spec.output;
        const size_t total = size_t{1} * map.channels * cpis.count * map.cells;
        for (size_t first = 0; first < total; first += d_ffts.size()) {
            const int columns = static_cast<int>(std::min(d_ffts.size(), total - first));
            const auto group = [&](const cube& rows, unsigned rows_per_cpi) {
                return column_group{device_cube(rows),
                                    static_cast<unsigned>(first / map.cells),
                                    static_cast<unsigned>(first % map.cells),
                                    static_cast<unsigned>(map.cells),
                                    static_cast<unsigned>(cpis.count),
                                    rows_per_cpi};
            };
            for_each_cell(d_gpu, 1, map.doppler.bins, columns,
                          gather_columns{group(in, d_spec.input.rows), d_ffts.scratch(),
                                         d_ffts.size(), d_canceller.get(), d_window.get(),
                                         static_cast<int>(d_spec.canceller.size()),
                                         static_cast<int>(map.doppler.window.size())});
            d_ffts.transform(CUFFT_FORWARD);
            for_each_cell(d_gpu, 1, map.rows, columns,
                          scatter_columns{group(out, map.rows), d_ffts.scratch(), d_ffts.size(),
                                          map.doppler.first_bin, map.doppler.bins,
                                          map.type == sample_type::float32});
        }
    }

private:
    context d_gpu;
    mtd_spec d_spec;
    fft_group d_ffts;
    std::shared_ptr<float> d_canceller, d_window;
};

struct power_cell {
    const float2* filtered;
    device_cube out;
    size_t first_row;
    int rows, cells;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        out.row<float>(channel, first_row + row)[cell] =
            power_of(filtered[(size_t{1} * channel * rows + row) * cells + cell]);
    }
};

} // namespace

std::unique_ptr<transform> make(const context& gpu, const mti_spec& spec)
{
    const auto taps = gpu.upload<float>(to_floats(spec.taps));
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const int count = static_cast<int>(spec.taps.size());
        const unsigned rows = spec.input.rows - count + 1;
        for_each_cell(gpu, spec.input.channels, size_t{rows} * cpis.count, spec.input.cells,
                      cancel_cell{device_cube(in), device_cube(out), taps.get(), count, rows});
    });
}

std::unique_ptr<transform> make(const context& gpu, const mean_spec& spec)
{
    const auto weights = gpu.upload<double>(spec.weights);
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_cell(
            gpu, spec.input.channels, cpis.count, spec.input.cells,
            remove_cell_mean{device_cube(in), device_cube(out), weights.get(), spec.input.rows});
    });
}

std::unique_ptr<transform> make_with_cufft(const context& gpu, const mtd_spec& spec)
{
    return std::make_unique<doppler_transform>(gpu, spec);
}

std::unique_ptr<transform> make(const context& gpu, const bank_spec& spec)
{
    const vector_mixer mixer(gpu, to_floats(spec.matrix), spec.input.rows);
    const layout& map = spec.output;
    const bool as_power = map.type == sample_type::float32;
    const ptrdiff_t row_bytes = map.cells * sizeof(float2);
    const auto scratch =
        gpu.allocate<std::byte>(as_power ? row_bytes * map.rows * map.channels : 0);
    const size_t pulses = spec.input.rows;
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const device_cube from(in);
        const device_cube to(out);
        for (size_t cpi = 0; cpi < static_cast<size_t>(cpis.count); ++cpi) {
            const vectors filtered =
                as_power ? vectors{scratch.get(), row_bytes, row_bytes * map.rows}
                         : vectors{to.row<std::byte>(0, cpi * map.rows),
                                   static_cast<ptrdiff_t>(to.pitch), to.channel_stride};
            mixer.mix({from.row<std::byte>(0, cpi * pulses), static_cast<ptrdiff_t>(from.pitch),
                       from.channel_stride},
                      filtered, map.cells, map.channels);
            if (as_power)
                for_each_cell(gpu, map.channels, map.rows, map.cells,
                              power_cell{reinterpret_cast<float2*>(scratch.get()), to,
                                         cpi * map.rows, map.rows, map.cells});
        }
    });
}

} // namespace gr::gpuradar::engine::cuda
