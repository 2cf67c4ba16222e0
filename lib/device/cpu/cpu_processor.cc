// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/cpu_processor.h"

#include "device/cpu/thread_queue.h"

#include <cstdlib>

namespace gr::gpuradar::engine::cpu {

namespace {

struct reached_marker : marker {
    void wait_on_host() override {}
};

struct immediate_queue : queue {
    void copy(const transfer& what) override { copy_now(what); }
    void place(marker& /*point*/) override {}
    void wait_for(marker& point) override { point.wait_on_host(); }
    void drain() override {}
};

class cpu_processor : public processor
{
public:
    std::string backend() const override { return "cpu"; }
    bool has_own_memory() const override { return false; }

    std::shared_ptr<std::byte> allocate(size_t bytes) override
    {
        check_host_memory(bytes);
        auto* memory = static_cast<std::byte*>(std::calloc(bytes + 1, 1));
        if (memory == nullptr)
            check_memory("free host", bytes, 0);
        return {memory, std::free};
    }

    std::shared_ptr<void> pin(const void* /*memory*/, size_t /*bytes*/) override { return {}; }
    queue& kernels() override { return d_kernels; }
    std::unique_ptr<queue> make_queue() override { return std::make_unique<immediate_queue>(); }
    std::unique_ptr<marker> make_marker() override { return std::make_unique<reached_marker>(); }

private:
    immediate_queue d_kernels;
};

class staged_processor : public cpu_processor
{
public:
    std::string backend() const override { return "cpu_staged"; }
    bool has_own_memory() const override { return true; }

    std::shared_ptr<std::byte> allocate(size_t bytes) override
    {
        // Queued work may still use the memory.
        const std::shared_ptr<std::byte> memory = cpu_processor::allocate(bytes);
        return {memory.get(),
                [memory, kernels = d_kernels](std::byte*) { kernels->add([] {}).wait(); }};
    }

    queue& kernels() override { return *d_kernels; }
    void queue_on_host(const std::function<void()>& work) override { d_kernels->add(work); }
    std::unique_ptr<queue> make_queue() override { return std::make_unique<thread_queue>(); }
    std::unique_ptr<marker> make_marker() override { return std::make_unique<thread_marker>(); }

private:
    std::shared_ptr<thread_queue> d_kernels = std::make_shared<thread_queue>();
};

} // namespace

std::shared_ptr<processor> make_processor(bool staged)
{
    return staged ? std::make_shared<staged_processor>() : std::make_shared<cpu_processor>();
}

} // namespace gr::gpuradar::engine::cpu
