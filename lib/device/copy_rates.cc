// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/copy_rates.h>

#include "core/checks.h"
#include "device/processor.h"

#include <algorithm>
#include <array>
#include <chrono>

namespace gr::gpuradar {

copy_rates measure_copy_rates(size_t bytes, const placement& where)
{
    const auto processor = engine::open_processor(where.backend, where.device, where.lane);
    engine::check_host_memory(check_range("bytes", bytes, 1, INT64_MAX));
    std::vector<std::byte> host(bytes, std::byte{0x5a});
    const auto pinned = processor->pin(host.data(), bytes);
    const auto first = processor->allocate(bytes);
    const auto second = processor->allocate(bytes);

    const auto median_rate = [&](std::byte* to, const std::byte* from) {
        constexpr int copies = 4; // queued together, so that launching them doesn't count
        std::array<double, 7> seconds{};
        for (double& taken : seconds) {
            const auto began = std::chrono::steady_clock::now();
            for (int i = 0; i < copies; ++i)
                processor->kernels().copy({to, bytes, from, bytes, bytes, 1});
            processor->kernels().drain();
            taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
        }
        std::sort(seconds.begin(), seconds.end());
        return static_cast<double>(bytes) * copies / seconds[seconds.size() / 2];
    };
    const double upload = median_rate(first.get(), host.data());
    const double within = 2 * median_rate(second.get(), first.get());
    return {within, upload, median_rate(host.data(), second.get())};
}

} // namespace gr::gpuradar
