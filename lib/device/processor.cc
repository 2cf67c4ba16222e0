// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/processor.h"

#include "core/checks.h"
#include "device/cpu/cpu_processor.h"
#include "device/cuda/cuda_processor.h"
#include "device/function_engine.h"

#include <gnuradio/gpuradar/placement.h>

#include <map>
#include <mutex>
#include <tuple>
#include <unistd.h>

namespace gr::gpuradar::engine {

std::shared_ptr<processor> open_processor(const std::string& backend, int device, int number)
{
    enum kind : size_t { automatic, gpu, host, staged_host };
    size_t choice = check_choice("backend", backend, {"auto", "cuda", "cpu", "cpu_staged"});
    check_range("device", device, 0, 1023);
    check_range("lane", number, 0, 1023);
    // "auto" falls back when CUDA is absent, not when the user named a device that is.
    if (choice == automatic)
        choice = why_not_cuda(cuda_devices().empty() ? device : 0).empty() ? gpu : host;
    if (choice == gpu) {
        const std::string reason = why_not_cuda(device);
        require(reason.empty(), "backend is \"{}\" and device is {}, but {}", backend, device,
                reason);
    }

    static std::mutex mutex;
    static std::map<std::tuple<size_t, int, int>, std::weak_ptr<processor>> processors;
    const std::lock_guard lock(mutex);
    std::weak_ptr<processor>& known = processors[{choice, device, number}];
    std::shared_ptr<processor> opened = known.lock();
    if (!opened) {
        opened = choice == gpu ? cuda::make_processor(device)
                               : cpu::make_processor(choice == staged_host);
        known = opened;
    }
    return opened;
}

std::unique_ptr<transform> queued(processor& where, std::shared_ptr<transform> engine)
{
    return function_engine(
        [&where, engine = std::move(engine)](const cube& in, const cube& out, const batch& cpis) {
            where.queue_on_host([=] { engine->run(in, out, cpis); });
        });
}

void check_memory(const std::string& memory, size_t bytes, size_t available)
{
    constexpr double mebibyte = 1 << 20;
    require(bytes <= available,
            "{:.0f} MiB of {} memory is needed, but there is only {:.0f} MiB: use fewer pulses, "
            "samples or channels",
            static_cast<double>(bytes) / mebibyte, memory,
            static_cast<double>(available) / mebibyte);
}

void check_host_memory(size_t bytes)
{
    check_memory("host", bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

} // namespace gr::gpuradar::engine
