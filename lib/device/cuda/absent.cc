// SPDX-License-Identifier: GPL-3.0-or-later
// Stands in for the CUDA back end in a build without it.
#include "device/cuda/cuda_processor.h"
#include "device/cuda/kernel_compiler.h"

#include <gnuradio/gpuradar/placement.h>

#include <stdexcept>

namespace gr::gpuradar {

std::vector<cuda_device> cuda_devices() { return {}; }

std::string why_not_cuda(int /*device*/)
{
    return "gr-gpuradar was built without CUDA, which needs nvcc 12 or later on the PATH and a GPU "
           "of sm_75 or later";
}

std::string engine::cuda::why_no_compiler() { return why_not_cuda(0); }

size_t gpu_memory_held() { return 0; }

std::shared_ptr<engine::processor> engine::cuda::make_processor(int device)
{
    throw std::invalid_argument(why_not_cuda(device));
}

} // namespace gr::gpuradar
