// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/slab.h"

#include "dsp/tables.h"

#include <gnuradio/prefs.h>

#include <algorithm>

namespace gr::gpuradar::transport {

size_t cpi_bytes(const layout& stream)
{
    return stream.item_size() * stream.items_per_cpi() * stream.ports();
}

int ring_slots(const engine::lane& lane, size_t bytes)
{
    constexpr int most_slots = 256;
    const long chosen = gr::prefs::singleton()->get_long("gpuradar", "ring_bytes", 0);
    const size_t budget = chosen > 0 ? chosen : lane.ring_budget();
    int slots = 2;
    while (slots < most_slots && bytes * 2 * slots <= budget)
        slots *= 2;
    return slots;
}

int batch_cpis(const engine::lane& lane, size_t bytes)
{
    return std::max(ring_slots(lane, bytes) / 4, 1);
}

int upload_cpis(const engine::lane& lane, size_t bytes)
{
    constexpr size_t upload_bytes = size_t{48} << 20U;
    return static_cast<int>(std::clamp<size_t>(upload_bytes / bytes, 1, batch_cpis(lane, bytes)));
}

slab::slab(std::shared_ptr<engine::lane> lane, const layout& stream, int slots)
    : slab(std::move(lane), stream.channels, stream.rows, engine::round_up(stream.item_size(), 128),
           slots)
{
}

slab::slab(std::shared_ptr<engine::lane> lane, int channels, int rows, size_t pitch, int slots)
    : d_lane(std::move(lane)), d_rows(rows), d_slots(slots), d_pitch(pitch),
      d_memory(d_lane->allocate(pitch * rows * slots * channels))
{
}

} // namespace gr::gpuradar::transport
