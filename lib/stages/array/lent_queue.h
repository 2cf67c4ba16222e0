// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

#include <gnuradio/gpuradar/array_stage.h>

#include <array>
#include <mutex>

#ifdef GPURADAR_HAS_CUDA
#include "device/cuda/context.h"
#endif

namespace gr::gpuradar {

//! A processor's queue, as a user's function is given it.
class lent_queue : public stage_queue
{
public:
    explicit lent_queue(std::shared_ptr<engine::processor> processor)
        : d_processor(std::move(processor))
    {
        for (held& each : d_held)
            each.done = d_processor->make_marker();
#ifdef GPURADAR_HAS_CUDA
        if (const engine::cuda::context* gpu = d_processor->enter_gpu()) {
            d_device = gpu->device;
            d_stream = gpu->enter();
            d_event = engine::cuda::make_event(d_device);
        }
#endif
    }

    int device() const override { return d_device; }
    void* stream() const override { return d_stream; }
    void drain() override { d_processor->kernels().drain(); }

    std::shared_ptr<std::byte> allocate(size_t bytes) override
    {
        return d_processor->allocate(bytes);
    }

    void copy(std::byte* to, size_t to_pitch, const std::byte* from, size_t from_pitch,
              size_t width, size_t rows) override
    {
        d_processor->kernels().copy({to, to_pitch, from, from_pitch, width, rows});
    }

    void order(void* first, void* second) override
    {
        if (d_device < 0 || first == second)
            return;
#ifdef GPURADAR_HAS_CUDA
        using engine::cuda::check;
        const std::lock_guard lock(d_ordering);
        d_processor->enter_gpu();
        check(cudaEventRecord(d_event.get(), static_cast<cudaStream_t>(first)), "cudaEventRecord");
        check(cudaStreamWaitEvent(static_cast<cudaStream_t>(second), d_event.get()),
              "cudaStreamWaitEvent");
#endif
    }

    void hold(std::shared_ptr<void> memory) override
    {
        held& oldest = d_held[d_holds++ % d_held.size()];
        oldest.done->wait_on_host();
        oldest.memory = std::move(memory);
        d_processor->kernels().place(*oldest.done);
    }

    //! Lets go of all that is held. The queue must have been drained.
    void release()
    {
        for (held& each : d_held)
            each.memory.reset();
    }

private:
    struct held {
        std::unique_ptr<engine::marker> done;
        std::shared_ptr<void> memory;
    };

    std::shared_ptr<engine::processor> d_processor;
    int d_device = -1;
    void* d_stream = nullptr;
    std::array<held, 4> d_held; //!< as many as a ring has calls in flight
    size_t d_holds = 0;
#ifdef GPURADAR_HAS_CUDA
    std::mutex d_ordering; //!< for the event, as a view that was kept may be taken on any thread
    std::shared_ptr<CUevent_st> d_event;
#endif
};

} // namespace gr::gpuradar
