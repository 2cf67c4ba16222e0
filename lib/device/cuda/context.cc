// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/context.h"

#include "device/processor.h"

#include <gnuradio/gpuradar/placement.h>

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <mutex>

namespace gr::gpuradar::engine::cuda {

namespace {

std::atomic<size_t>& bytes_held()
{
    static std::atomic<size_t> bytes{0};
    return bytes;
}

// Destructors can't throw, and an error that matters is sticky: the next checked call finds it.
void forget_error(cudaError_t result)
{
    if (result != cudaSuccess)
        cudaGetLastError();
}

} // namespace

void check(cudaError_t result, const char* what)
{
    if (result == cudaSuccess)
        return;
    forget_error(result);
    throw std::runtime_error(fmt::format("CUDA error in {}: {}", what, cudaGetErrorString(result)));
}

void enter_to_release(int device) noexcept { forget_error(cudaSetDevice(device)); }

std::shared_ptr<std::byte> allocate_on_device(int device, size_t bytes)
{
    bytes = std::max<size_t>(bytes, 1);
    check(cudaSetDevice(device), "cudaSetDevice");
    void* memory = nullptr;
    const cudaError_t result = cudaMalloc(&memory, bytes);
    if (result == cudaErrorMemoryAllocation) {
        forget_error(result);
        size_t free = 0;
        size_t total = 0;
        check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
        check_memory("free GPU", bytes, free);
    }
    check(result, "cudaMalloc");
    bytes_held() += bytes;
    std::shared_ptr<std::byte> owner(static_cast<std::byte*>(memory), [=](std::byte* held) {
        // Queued kernels and copies may still use the memory.
        enter_to_release(device);
        forget_error(cudaDeviceSynchronize());
        forget_error(cudaFree(held));
        bytes_held() -= bytes;
    });
    check(cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread), "cudaMemsetAsync");
    check(cudaStreamSynchronize(cudaStreamPerThread), "cudaStreamSynchronize");
    return owner;
}

std::shared_ptr<std::byte> allocate_pinned(int device, size_t bytes)
{
    check_host_memory(bytes);
    check(cudaSetDevice(device), "cudaSetDevice");
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "cudaHostAlloc");
    return {static_cast<std::byte*>(memory), [device](std::byte* held) {
                enter_to_release(device);
                forget_error(cudaFreeHost(held));
            }};
}

std::shared_ptr<void> pin_host_memory(int device, const void* memory, size_t bytes)
{
    static std::mutex mutex;
    static std::map<const void*, int> holders;
    void* address = const_cast<void*>(memory);

    const std::lock_guard lock(mutex);
    if (holders.count(memory) == 0) {
        check(cudaSetDevice(device), "cudaSetDevice");
        const cudaError_t result = cudaHostRegister(address, bytes, cudaHostRegisterPortable);
        forget_error(result);
        if (result != cudaSuccess)
            return nullptr;
    }
    ++holders[memory];
    return {address, [device](void* held) {
                const std::lock_guard release(mutex);
                if (--holders[held] > 0)
                    return;
                holders.erase(held);
                enter_to_release(device);
                forget_error(cudaHostUnregister(held));
            }};
}

std::shared_ptr<CUstream_st> make_stream(int device, bool urgent)
{
    check(cudaSetDevice(device), "cudaSetDevice");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? -1 : 0),
          "cudaStreamCreate");
    return {stream, [device](cudaStream_t held) {
                enter_to_release(device);
                forget_error(cudaStreamDestroy(held));
            }};
}

std::shared_ptr<CUevent_st> make_event(int device)
{
    check(cudaSetDevice(device), "cudaSetDevice");
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate");
    return {event, [device](cudaEvent_t held) {
                enter_to_release(device);
                forget_error(cudaEventDestroy(held));
            }};
}

size_t context::shared_memory_limit() const
{
    int bytes = 0;
    check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
          "cudaDeviceGetAttribute");
    return bytes;
}

int context::multiprocessors() const
{
    int count = 0;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device),
          "cudaDeviceGetAttribute");
    return count;
}

void context::fill(void* to, const void* from, size_t bytes) const
{
    // Not on the processor's stream: a setter shouldn't wait behind the flowgraph's kernels.
    enter();
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
          "cudaMemcpyAsync");
    check(cudaStreamSynchronize(cudaStreamPerThread), "cudaStreamSynchronize");
}

} // namespace gr::gpuradar::engine::cuda

size_t gr::gpuradar::gpu_memory_held() { return engine::cuda::bytes_held(); }
