// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <functional>
#include <memory>
#include <string>
#include <type_traits>

namespace gr::gpuradar::engine {

//! A point in a queue. One that was never placed counts as reached.
class marker
{
public:
    virtual ~marker() = default;
    virtual void wait_on_host() = 0;
};

//! A rectangle of bytes to copy between any two memories.
struct transfer {
    std::byte* to;
    size_t to_pitch;
    const std::byte* from;
    size_t from_pitch;
    size_t width;
    size_t rows;
};

//! Work that runs in the order given, perhaps after the call that gave it has returned.
class queue
{
public:
    virtual ~queue() = default;
    virtual void copy(const transfer& what) = 0;
    //! Moves one of this processor's markers to the end of the queue.
    virtual void place(marker& point) = 0;
    //! Holds later work until any processor's marker, where it stands now, is reached.
    virtual void wait_for(marker& point) = 0;
    virtual void drain() = 0;
};

/*!
 * The CPU or a GPU, its memory, and one queue that all of its engines share. Because the queue
 * keeps order, blocks on one processor can pass samples and reuse memory without waiting for them.
 */
class processor
{
public:
    virtual ~processor() = default;

    virtual std::string backend() const = 0;
    //! False if engines work straight in GNU Radio's buffers.
    virtual bool has_own_memory() const = 0;
    //! Its GPU's compute capability, such as 90; 0 on the CPU.
    virtual int capability() const { return 0; }
    //! The bytes on its GPU; 0 on the CPU.
    virtual size_t gpu_memory() const { return 0; }
    //! Zeroed memory for engines. Refuses, with the size, what doesn't fit.
    virtual std::shared_ptr<std::byte> allocate(size_t bytes) = 0;
    //! Speeds up copies to and from host memory for as long as the result is held.
    virtual std::shared_ptr<void> pin(const void* memory, size_t bytes) = 0;

    virtual queue& kernels() = 0;
    //! Runs a CPU engine's work in its turn among the kernels. Not for a GPU.
    virtual void queue_on_host(const std::function<void()>& work) { work(); }
    //! Takes this thread through a launch and a wait, so that the driver's code is in its cache.
    virtual void rehearse() {}
    virtual std::unique_ptr<queue> make_queue() = 0;
    virtual std::unique_ptr<marker> make_marker() = 0;

    //! Makes the GPU current, and gives what its engines need; null on the CPU.
    virtual const cuda::context* enter_gpu() const { return nullptr; }
};

//! A CPU engine that runs in its turn on \p where's queue.
std::unique_ptr<transform> queued(processor& where, std::shared_ptr<transform> engine);

//! The engine of any stage's \p spec, on \p where's back end. On "cpu_staged", one that isn't a
//! transform works on its caller's thread, which must drain the queue first.
template <typename Spec>
auto make_engine(processor& where, const Spec& spec)
{
#ifdef GPURADAR_HAS_CUDA
    if (const cuda::context* gpu = where.enter_gpu())
        return make(*gpu, spec);
#endif
    auto made = make(cpu::host{}, spec);
    if constexpr (std::is_same_v<decltype(made), std::unique_ptr<transform>>)
        if (where.has_own_memory())
            made = queued(where, std::move(made));
    return made;
}

//! The one processor of that back end, device and number. See placement for the arguments.
std::shared_ptr<processor> open_processor(const std::string& backend, int device, int number);

//! Refuses a need for \p bytes of \p memory where only \p available are free.
void check_memory(const std::string& memory, size_t bytes, size_t available);
void check_host_memory(size_t bytes);

} // namespace gr::gpuradar::engine
