// SPDX-License-Identifier: GPL-3.0-or-later
// Compression, the FMCW range FFT and MTD of any size, on cuFFT.
#include "device/cuda/engines.h"
#include "device/cuda/launch.cuh"

#include <cufft.h>

#include <stdexcept>
#include <string>

namespace gr::gpuradar::engine::cuda {

namespace {

void check(cufftResult result, const char* what)
{
    if (result != CUFFT_SUCCESS)
        throw std::runtime_error("cuFFT error " + std::to_string(result) + " in " + what);
}

/*!
 * A fixed number of FFTs, in place in a scratch array that stays in the L2 cache. Work is taken a
 * group at a time, and a part-filled group runs whole: with one plan, a CPI's rounding can't depend
 * on its batch.
 */
class fft_group
{
public:
    enum class along { rows, columns };

    fft_group(const context& gpu, int length, size_t most_ffts, along direction)
        : d_gpu(gpu), d_size(group_size(length, most_ffts)),
          d_scratch(gpu.allocate<float2>(d_size * length)), d_plan(create_plan(gpu))
    {
        long long points = length;
        const bool strided = direction == along::columns;
        const long long stride = strided ? d_size : 1;
        const long long distance = strided ? 1 : length;
        size_t work_bytes = 0;
        check(cufftSetAutoAllocation(*d_plan, 0), "cufftSetAutoAllocation");
        check(cufftMakePlanMany64(*d_plan, 1, &points, &points, stride, distance, &points, stride,
                                  distance, CUFFT_C2C, d_size, &work_bytes),
              "cufftMakePlanMany64");
        d_work = gpu.allocate<std::byte>(work_bytes);
        check(cufftSetWorkArea(*d_plan, d_work.get()), "cufftSetWorkArea");
        check(cufftSetStream(*d_plan, gpu.enter()), "cufftSetStream");
    }

    size_t size() const { return d_size; }
    float2* scratch() const { return d_scratch.get(); }

    void transform(int direction)
    {
        d_gpu.enter();
        check(cufftExecC2C(*d_plan, scratch(), scratch(), direction), "cufftExecC2C");
    }

private:
    static size_t group_size(int length, size_t most_ffts)
    {
        constexpr size_t scratch_bytes = 20 << 20;
        const size_t fit = std::max<size_t>(scratch_bytes / (length * sizeof(float2)), 1);
        const size_t even = parts_of(most_ffts, parts_of(most_ffts, fit));
        return even > 32 ? round_up(even, 32) : even;
    }

    static std::shared_ptr<cufftHandle> create_plan(const context& gpu)
    {
        gpu.enter();
        cufftHandle plan = 0;
        check(cufftCreate(&plan), "cufftCreate");
        return {new cufftHandle(plan), [device = gpu.device](const cufftHandle* held) {
                    enter_to_release(device);
                    cufftDestroy(*held);
                    delete held;
                }};
    }

    context d_gpu;
    size_t d_size;
    std::shared_ptr<float2> d_scratch;
    std::shared_ptr<std::byte> d_work;
    std::shared_ptr<cufftHandle> d_plan;
};

//! Numbers the rows of all channels through, from the first of a group.
struct row_group {
    device_cube rows;
    unsigned first;
    unsigned per_channel;

    template <typename T>
    __device__ T* row(unsigned member) const
    {
        return rows.row<T>((first + member) / per_channel, (first + member) % per_channel);
    }
};

struct gather_rows {
    row_group in;
    float2* scratch;
    const float* window; //!< may be null
    int cells, length;
    bool is_real;

    __device__ void operator()(int, size_t member, int cell) const
    {
        float2 value{0, 0};
        if (cell < cells)
            value = is_real ? float2{in.row<float>(member)[cell], 0} : in.row<float2>(member)[cell];
        scratch[member * length + cell] = window != nullptr ? value * window[cell] : value;
    }
};

struct multiply_rows {
    float2* scratch;
    const float2* spectrum;
    int length;

    __device__ void operator()(int, size_t member, int cell) const
    {
        float2& value = scratch[member * length + cell];
        value = value * spectrum[cell];
    }
};

struct scatter_rows {
    row_group out;
    const float2* scratch;
    int length;
    bool mirrored, conjugated;

    __device__ void operator()(int, size_t member, int cell) const
    {
        const float2 value =
            scratch[member * length + (mirrored && cell > 0 ? length - cell : cell)];
        out.row<float2>(member)[cell] = {value.x, conjugated ? -value.y : value.y};
    }
};

//! An FFT along range: with a spectrum, compression; with a window, FMCW.
class range_transform : public stage
{
public:
    range_transform(const context& gpu, const compression_spec& spec)
        : range_transform(gpu, spec.input, smooth_length(spec.input.cells), spec.output_cells,
                          spec.max_cpis)
    {
        d_spectrum = gpu.upload<float2>(correlation_spectrum(spec.filter, d_length));
    }

    range_transform(const context& gpu, const range_fft_spec& spec)
        : range_transform(gpu, spec.input, spec.input.cells, spec.output_cells, spec.max_cpis)
    {
        d_window = gpu.upload<float>(to_floats(spec.window));
        d_mirrored = spec.mirrored;
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const unsigned per_channel = d_input.rows * cpis.count;
        const unsigned total = per_channel * d_input.channels;
        float2* scratch = d_ffts.scratch();
        for (unsigned first = 0; first < total; first += d_ffts.size()) {
            const size_t rows = std::min<size_t>(d_ffts.size(), total - first);
            for_each_cell(d_gpu, 1, rows, d_length,
                          gather_rows{{device_cube(in), first, per_channel},
                                      scratch,
                                      d_window.get(),
                                      d_input.cells,
                                      d_length,
                                      d_input.type == sample_type::float32});
            d_ffts.transform(CUFFT_FORWARD);
            if (d_spectrum) {
                for_each_cell(d_gpu, 1, rows, d_length,
                              multiply_rows{scratch, d_spectrum.get(), d_length});
                d_ffts.transform(CUFFT_INVERSE);
            }
            for_each_cell(d_gpu, 1, rows, d_output_cells,
                          scatter_rows{{device_cube(out), first, per_channel},
                                       scratch,
                                       d_length,
                                       d_mirrored,
                                       !d_spectrum});
        }
    }

private:
    range_transform(const context& gpu, const layout& input, int length, int output_cells,
                    int max_cpis)
        : d_gpu(gpu), d_input(input), d_length(length), d_output_cells(output_cells),
          d_ffts(gpu, length, size_t{1} * input.channels * input.rows * max_cpis,
                 fft_group::along::rows)
    {
    }

    context d_gpu;
    layout d_input;
    int d_length;
    int d_output_cells;
    fft_group d_ffts;
    std::shared_ptr<float2> d_spectrum;
    std::shared_ptr<float> d_window;
    bool d_mirrored = false;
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

class doppler_transform : public stage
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

} // namespace

std::unique_ptr<stage> make_with_cufft(const context& gpu, const compression_spec& spec)
{
    return std::make_unique<range_transform>(gpu, spec);
}

std::unique_ptr<stage> make(const context& gpu, const range_fft_spec& spec)
{
    return std::make_unique<range_transform>(gpu, spec);
}

std::unique_ptr<stage> make_with_cufft(const context& gpu, const mtd_spec& spec)
{
    return std::make_unique<doppler_transform>(gpu, spec);
}

} // namespace gr::gpuradar::engine::cuda
