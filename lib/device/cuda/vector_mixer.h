// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/context.h"
#include "dsp/tables.h"

#include <cublas_v2.h>
#include <stdexcept>
#include <string>

// Matrix products by cuBLAS. Give each CPI a call of its own, since cuBLAS may round differently
// for another batch size.
namespace gr::gpuradar::engine::cuda {

inline void check(cublasStatus_t result, const char* what)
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

} // namespace gr::gpuradar::engine::cuda
