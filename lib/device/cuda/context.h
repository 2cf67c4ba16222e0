// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <cuda_runtime.h>

#include <memory>
#include <vector>

namespace gr::gpuradar::engine::cuda {

//! Throws std::runtime_error that names \p what, unless \p result is success.
void check(cudaError_t result, const char* what);

//! cudaSetDevice() for a deleter, which can't throw. It may run on any thread, where CUDA would
//! otherwise work on another device, or make a context on device 0.
void enter_to_release(int device) noexcept;

//! Whether this build has kernels that the current device can run.
cudaError_t try_kernels();

//! Zeroed device memory.
std::shared_ptr<std::byte> allocate_on_device(int device, size_t bytes);
//! Host memory that kernels can reach at the same address.
std::shared_ptr<std::byte> allocate_pinned(int device, size_t bytes);
//! Page-locks host memory while any holder is left. Where that fails the driver stages copies.
std::shared_ptr<void> pin_host_memory(int device, const void* memory, size_t bytes);

//! The blocks of an \p urgent stream's kernels go ahead of those that are waiting in others.
std::shared_ptr<CUstream_st> make_stream(int device, bool urgent = false);
std::shared_ptr<CUevent_st> make_event(int device);

//! The device and stream that an engine works on.
struct context {
    int device;
    std::shared_ptr<CUstream_st> shared_stream;

    //! Makes the device current, which every thread must do for itself, and gives the stream.
    cudaStream_t enter() const
    {
        check(cudaSetDevice(device), "cudaSetDevice");
        return shared_stream.get();
    }

    size_t shared_memory_limit() const;
    int multiprocessors() const;

    template <typename T>
    std::shared_ptr<T> allocate(size_t count) const
    {
        return std::reinterpret_pointer_cast<T>(allocate_on_device(device, count * sizeof(T)));
    }

    //! \p Device has the same bytes as \p Host, as float2 has std::complex<float>'s.
    template <typename Device, typename Host>
    std::shared_ptr<Device> upload(const std::vector<Host>& values) const
    {
        static_assert(sizeof(Device) == sizeof(Host));
        auto memory = allocate<Device>(values.size());
        fill(memory.get(), values.data(), values.size() * sizeof(Host));
        return memory;
    }

private:
    void fill(void* to, const void* from, size_t bytes) const;
};

void launch_empty_kernel(const context& gpu);

//! A cube as a kernel takes it.
struct device_cube {
    std::byte* data = nullptr;
    size_t pitch = 0;
    ptrdiff_t channel_stride = 0;

    explicit device_cube(const cube& rows)
    {
        if (rows.channel.empty())
            return;
        data = rows.channel[0];
        pitch = rows.pitch;
        channel_stride = rows.channel.size() > 1 ? rows.channel[1] - data : 0;
    }

    template <typename T>
    __host__ __device__ T* row(int channel, size_t row_index) const
    {
        return reinterpret_cast<T*>(data + channel * channel_stride + row_index * pitch);
    }
};

} // namespace gr::gpuradar::engine::cuda
