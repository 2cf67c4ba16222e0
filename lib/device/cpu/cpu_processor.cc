// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/cpu_processor.h"

#include <cstdlib>
#include <cstring>

namespace gr::gpuradar::engine::cpu {

namespace {

struct reached_marker : marker {
    void wait_on_host() override {}
};

struct immediate_queue : queue {
    void copy(const transfer& what) override
    {
        for (size_t row = 0; row < what.rows; ++row)
            std::memcpy(what.to + row * what.to_pitch, what.from + row * what.from_pitch,
                        what.width);
    }
    void place(marker& /*point*/) override {}
    void wait_for(marker& point) override { point.wait_on_host(); }
    void drain() override {}
};

class cpu_processor : public processor
{
public:
    explicit cpu_processor(bool staged) : d_staged(staged) {}

    std::string backend() const override { return d_staged ? "cpu_staged" : "cpu"; }
    bool has_own_memory() const override { return d_staged; }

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
    bool d_staged;
    immediate_queue d_kernels;
};

} // namespace

std::shared_ptr<processor> make_processor(bool staged)
{
    return std::make_shared<cpu_processor>(staged);
}

} // namespace gr::gpuradar::engine::cpu
