// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"
#include "stages/framer/spec.h"

namespace gr::gpuradar::engine::cuda {

namespace {

template <typename Scalar>
struct convert_cell {
    device_cube in, out;
    sample_format format;
    size_t sample_stride;
    const float2* gains;
    bool keep_integers;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const std::byte* from = in.row<std::byte>(channel, row) + cell * sample_stride;
        const float2 gain = gains[channel];
        convert_sample(reinterpret_cast<const Scalar*>(from), format, gain.x, gain.y, keep_integers,
                       out.row<void>(channel, row), cell);
    }
};

//! For a format that is_packed().
struct unpack_cell {
    convert_cell<int16_t> plain;

    __device__ void operator()(int channel, size_t row, int cell) const
    {
        const sample_format& format = plain.format;
        const std::byte* place = plain.in.row<std::byte>(channel, row) + cell * plain.sample_stride;
        const int16_t* words = reinterpret_cast<const int16_t*>(place);
        int16_t parts[2] = {0, 0};
        if (format.is_complex) {
            words += first_part(format.lanes, channel, cell);
            parts[1] = widened(words[format.lanes > 0 ? format.lanes : 1], format.spare_bits);
        }
        parts[0] = widened(words[0], format.spare_bits);
        const float2 gain = plain.gains[channel];
        convert_sample(parts, format, gain.x, gain.y, plain.keep_integers,
                       plain.out.row<void>(channel, row), cell);
    }
};

template <typename Body, typename Scalar>
std::unique_ptr<transform> engine_of(const context& gpu, const convert_spec& spec)
{
    const auto gains = gpu.upload<float2>(to_floats(spec.gains));
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const layout& made = spec.output;
        const convert_cell<Scalar> plain{device_cube(in), device_cube(out),
                                         spec.format,     spec.sample_stride,
                                         gains.get(),     spec.keeps_integers()};
        for_each_cell(gpu, made.channels, size_t{1} * made.rows * cpis.count, made.cells,
                      Body{plain});
    });
}

} // namespace

std::unique_ptr<transform> make(const context& gpu, const convert_spec& spec)
{
    if (spec.format.is_packed())
        return engine_of<unpack_cell, int16_t>(gpu, spec);
    return with_scalar(spec.format.scalar, [&](auto zero) {
        return engine_of<convert_cell<decltype(zero)>, decltype(zero)>(gpu, spec);
    });
}

} // namespace gr::gpuradar::engine::cuda
