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

} // namespace

std::unique_ptr<transform> make(const context& gpu, const convert_spec& spec)
{
    const auto gains = gpu.upload<float2>(to_floats(spec.gains));
    return with_scalar(spec.format.scalar, [&](auto zero) {
        using body = convert_cell<decltype(zero)>;
        return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
            const layout& made = spec.output;
            for_each_cell(gpu, made.channels, size_t{1} * made.rows * cpis.count, made.cells,
                          body{device_cube(in), device_cube(out), spec.format, spec.sample_stride,
                               gains.get(), spec.keeps_integers()});
        });
    });
}

} // namespace gr::gpuradar::engine::cuda
