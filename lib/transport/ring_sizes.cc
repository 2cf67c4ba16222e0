// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/ring_sizes.h"
#include "dsp/tables.h"

#include <gnuradio/gpuradar/placement.h>
#include <gnuradio/prefs.h>

#include <algorithm>

namespace gr::gpuradar {

namespace {

//! The bytes that a ring keeps within. The CPU's are near its last-level cache. On a GPU they
//! set how many CPIs share a launch, and a 24th lets the longest chain fit on a small card.
size_t usual_budget(size_t gpu_memory)
{
    return gpu_memory > 0 ? std::min(size_t{1200} << 20U, gpu_memory / 24) : size_t{8} << 20U;
}

} // namespace

size_t transport::cpi_bytes(const layout& stream)
{
    return stream.item_size() * stream.items_per_cpi() * stream.ports();
}

size_t transport::slot_bytes(const layout& stream, bool padded)
{
    const size_t row = stream.item_size();
    return cpi_bytes(stream) / row * (padded ? engine::round_up(row, 128) : row);
}

int transport::ring_slots(size_t gpu_memory, size_t bytes)
{
    const int most_slots = gpu_memory > 0 ? 512 : 256;
    const long chosen = gr::prefs::singleton()->get_long("gpuradar", "ring_bytes", 0);
    const size_t budget = chosen > 0 ? chosen : usual_budget(gpu_memory);
    int slots = 2;
    while (slots < most_slots && bytes * 2 * slots <= budget)
        slots *= 2;
    return slots;
}

int transport::batch_cpis(size_t gpu_memory, size_t bytes)
{
    return std::max(ring_slots(gpu_memory, bytes) / 4, 1);
}

int transport::upload_cpis(size_t gpu_memory, size_t bytes)
{
    constexpr size_t upload_bytes = size_t{48} << 20U;
    return static_cast<int>(
        std::clamp<size_t>(upload_bytes / bytes, 1, batch_cpis(gpu_memory, bytes)));
}

stream_memory memory_of(const layout& stream, size_t gpu_memory)
{
    using namespace transport;
    stream.validate();
    const size_t cpi = cpi_bytes(stream);
    const size_t slot = slot_bytes(stream, gpu_memory > 0);
    return {cpi, slot * ring_slots(gpu_memory, slot), cpi * upload_cpis(gpu_memory, cpi)};
}

} // namespace gr::gpuradar
