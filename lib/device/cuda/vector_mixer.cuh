// SPDX-License-Identifier: GPL-3.0-or-later
// The stages that are matrix products: the beamformer and the FIR Doppler bank. Each CPI has a call
// of its own, since cuBLAS may round differently for another batch size.
#include "device/cuda/engines.h"
#include "device/cuda/launch.cuh"
#include "device/function_engine.h"

#include <cublas_v2.h>

#include <stdexcept>
#include <string>

namespace gr::gpuradar::engine::cuda {

namespace {

void check(cublasStatus_t result, const char* what)
{
    if (result != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(std::string("cuBLAS error in ") + what + ": " +
                                 cublasGetStatusString(result));
}

//! Vectors a fixed number of bytes apart, in each of several sets.
struct vectors {
    std::byte* first;
    ptrdiff_t spacing;
    ptrdiff_t set_spacing = 0;
};

//! Output vector r is Σ matrix[r][n] · input vector n.
class vector_mixer
{
public:
    vector_mixer(const context& gpu, const complex_floats& matrix, int inputs)
        : d_gpu(gpu), d_inputs(inputs), d_outputs(matrix.size() / inputs),
          d_matrix(gpu.upload<float2>(matrix))
    {
        cublasHandle_t handle = nullptr;
        check(cublasCreate(&handle), "cublasCreate");
        d_handle = {handle, [device = gpu.device](cublasHandle_t held) {
                        enter_to_release(device);
                        cublasDestroy(held);
                    }};
        check(cublasSetStream(handle, gpu.enter()), "cublasSetStream");
        // Whatever the environment asks for: TF32 would be a thousand times less exact.
        check(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH), "cublasSetMathMode");
    }

    void mix(const vectors& in, const vectors& out, int64_t length, int sets) const
    {
        constexpr ptrdiff_t size = sizeof(float2);
        const float2 one{1, 0};
        const float2 zero{0, 0};
        d_gpu.enter();
        check(cublasCgemmStridedBatched_64(
                  d_handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, length, d_outputs, d_inputs, &one,
                  reinterpret_cast<float2*>(in.first), std::max(in.spacing / size, length),
                  in.set_spacing / size, d_matrix.get(), d_inputs, 0, &zero,
                  reinterpret_cast<float2*>(out.first), std::max(out.spacing / size, length),
                  out.set_spacing / size, sets),
              "cublasCgemmStridedBatched");
    }

private:
    context d_gpu;
    int64_t d_inputs, d_outputs;
    std::shared_ptr<float2> d_matrix;
    std::shared_ptr<cublasContext> d_handle;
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

std::unique_ptr<stage> make(const context& gpu, const beam_spec& spec)
{
    const vector_mixer mixer(gpu, beam_matrix(spec.weights), spec.input.channels);
    const size_t rows = spec.input.rows;
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        // Input and output have one pitch, so a CPI is one vector, padding and all.
        const device_cube from(in);
        const device_cube to(out);
        for (int cpi = 0; cpi < cpis.count; ++cpi)
            mixer.mix({from.row<std::byte>(0, cpi * rows), from.channel_stride},
                      {to.row<std::byte>(0, cpi * rows), to.channel_stride},
                      rows * in.pitch / sizeof(float2), 1);
    });
}

std::unique_ptr<stage> make(const context& gpu, const bank_spec& spec)
{
    const vector_mixer mixer(gpu, to_floats(spec.matrix), spec.input.rows);
    const layout& map = spec.output;
    const bool as_power = map.type == sample_type::float32;
    const ptrdiff_t row_bytes = map.cells * sizeof(float2);
    const auto scratch =
        gpu.allocate<std::byte>(as_power ? row_bytes * map.rows * map.channels : 0);
    const size_t pulses = spec.input.rows;
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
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
