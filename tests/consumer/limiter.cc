// SPDX-License-Identifier: GPL-3.0-or-later
// A stage of one's own, which clips each sample's parts. nvcc builds it for both back ends, and a
// C++ compiler for the CPU alone.
#include "limiter.h"

#include <algorithm>
#include <stdexcept>

using namespace gr::gpuradar;

#ifdef __CUDACC__
__global__ void clip(const float* in, size_t in_pitch, float* out, size_t out_pitch, int width,
                     float most)
{
    const size_t row = blockIdx.x;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        out[row * out_pitch + i] = fminf(fmaxf(in[row * in_pitch + i], -most), most);
}
#endif

array_stage::sptr limiter(const layout& input, float most, const placement& where)
{
    const int width = static_cast<int>(input.item_size() / sizeof(float));
    const auto work = [=](const stage_call& call) {
        const int rows = call.cpis * input.rows;
        for (int channel = 0; channel < input.channels; ++channel) {
            const float* in = call.in.row<float>(channel, 0);
            float* out = call.out.row<float>(channel, 0);
            const size_t from = call.in.pitch / sizeof(float), to = call.out.pitch / sizeof(float);
            if (call.queue->device() < 0) {
                for (int row = 0; row < rows; ++row)
                    for (int i = 0; i < width; ++i)
                        out[row * to + i] = std::clamp(in[row * from + i], -most, most);
                continue;
            }
#ifdef __CUDACC__
            const auto stream = static_cast<cudaStream_t>(call.queue->stream());
            clip<<<rows, 256, 0, stream>>>(in, from, out, to, width, most);
            if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
                throw std::runtime_error(cudaGetErrorString(error));
#else
            throw std::runtime_error("the limiter was built without CUDA");
#endif
        }
    };
    return array_stage::make(input, work, {}, where);
}
