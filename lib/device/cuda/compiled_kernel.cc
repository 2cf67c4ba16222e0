// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/compiled_kernel.h"

#include "device/cuda/kernel_compiler.h"
#include "device/cuda/shared_library.h"

#include <gnuradio/gpuradar/placement.h>
#include <gnuradio/logger.h>

#include <cuda.h>
#include <fmt/format.h>

#include <map>
#include <mutex>

namespace gr::gpuradar::engine::cuda {

namespace {

//! CUDA 12.0's runtime can't load machine code, so the driver does. It isn't linked, because the
//! module must load where there is none.
const shared_library& driver()
{
    static const shared_library library("libcuda.so.1");
    return library;
}

template <typename Function, typename... Arguments>
void call_driver(const char* name, Arguments... arguments)
{
    if (const CUresult result = driver().function<Function>(name)(arguments...))
        throw std::runtime_error(
            fmt::format("CUDA error {} in {}", static_cast<int>(result), name));
}

//! Compiles each kernel once for all lanes, even where the cache on disk can't be written.
std::string code_of(const std::string& source, int capability)
{
    static std::mutex mutex;
    static std::map<std::pair<int, std::string>, std::string> known;
    const std::lock_guard lock(mutex);
    std::string& code = known[{capability, source}];
    if (code.empty())
        code = cached_kernel(source, capability, kernel_cache_folder());
    return code;
}

} // namespace

std::unique_ptr<compiled_kernel> compiled_kernel::make(const context& gpu,
                                                       const std::string& source, int threads,
                                                       size_t shared_bytes)
{
    try {
        return std::make_unique<compiled_kernel>(
            gpu, code_of(source, cuda_devices().at(gpu.device).capability), threads, shared_bytes);
    } catch (const std::runtime_error& error) {
        static std::once_flag said;
        std::call_once(said, [&] {
            gr::logger("gpuradar")
                .warn("stages aren't fused, and so are slower: {:s}", error.what());
        });
        return nullptr;
    }
}

compiled_kernel::compiled_kernel(context gpu, const std::string& code, int threads,
                                 size_t shared_bytes)
    : d_gpu(std::move(gpu)), d_threads(threads), d_shared_bytes(shared_bytes)
{
    d_gpu.enter();
    CUmodule module = nullptr;
    call_driver<decltype(cuModuleLoadData)>("cuModuleLoadData", &module, code.data());
    d_module.reset(module, [device = d_gpu.device,
                            unload = driver().function<decltype(cuModuleUnload)>("cuModuleUnload")](
                               CUmodule held) {
        enter_to_release(device);
        if (cudaDeviceSynchronize() == cudaSuccess) // its kernel may still be queued
            unload(held);
    });
    call_driver<decltype(cuModuleGetFunction)>("cuModuleGetFunction", &d_function, module,
                                               "kernel");
    call_driver<decltype(cuFuncSetAttribute)>("cuFuncSetAttribute", d_function,
                                              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                              static_cast<int>(shared_bytes));
    call_driver<decltype(cuOccupancyMaxActiveBlocksPerMultiprocessor)>(
        "cuOccupancyMaxActiveBlocksPerMultiprocessor", &d_blocks_at_once, d_function, threads,
        shared_bytes);
    d_blocks_at_once = std::max(d_blocks_at_once, 1) * d_gpu.multiprocessors();
}

void compiled_kernel::launch(dim3 blocks, void* argument) const
{
    static auto* const launcher = driver().function<decltype(cuLaunchKernel)>("cuLaunchKernel");
    if (const CUresult result = launcher(d_function, blocks.x, blocks.y, blocks.z, d_threads, 1, 1,
                                         d_shared_bytes, d_gpu.enter(), &argument, nullptr))
        throw std::runtime_error(
            fmt::format("CUDA error {} in a kernel launch", static_cast<int>(result)));
}

} // namespace gr::gpuradar::engine::cuda
