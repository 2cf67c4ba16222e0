// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/context.h"

namespace gr::gpuradar::engine::cuda {

namespace {

__global__ void empty_kernel() {}

} // namespace

cudaError_t try_kernels()
{
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, empty_kernel);
}

void launch_empty_kernel(const context& gpu)
{
    empty_kernel<<<1, 1, 0, gpu.enter()>>>();
    check(cudaGetLastError(), "a kernel launch");
}

} // namespace gr::gpuradar::engine::cuda
