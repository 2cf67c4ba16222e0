// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/framer/window_gatherer.h"

#include <utility>

namespace gr::gpuradar {

window_gatherer::window_gatherer(const std::shared_ptr<engine::processor>& processor,
                                 const layout& pulses, size_t sample_size, interleaving order)
    : d_timing(pulses), d_channels(pulses.channels), d_sample_size(sample_size), d_order(order),
      d_in_place(!processor->has_own_memory() && pulses.gated),
      d_staging(
          {processor, order == interleaving::sample ? 1 : d_channels, pulses.rows,
           pulses.cells * sample_stride(),
           2 * transport::upload_cpis(processor->gpu_memory(),
                                      sample_size * d_channels * pulses.rows * pulses.cells)}),
      d_rows{std::vector<std::byte*>(d_channels), d_staging.slots().pitch()}
{
    const auto stride = static_cast<int64_t>(sample_stride());
    for (int channel = 0; channel < (order == interleaving::sample ? 1 : d_channels); ++channel) {
        const int64_t before = order == interleaving::pulse ? channel * d_timing.length() : 0;
        d_strips.push_back({channel % ports(), (before + pulses.share.first_cell) * stride});
    }
}

void window_gatherer::gather(const gr_vector_const_void_star& items, int64_t begin, int64_t end,
                             uint64_t cpi, int ahead)
{
    const transport::slab& slots = d_staging.slots();
    const auto size = static_cast<int64_t>(item_size());
    const auto width = static_cast<int64_t>(slots.pitch());
    const uint64_t first_pulse = cpi * slots.rows();
    for (int row = static_cast<int>(std::max(d_timing.first_unfinished(begin), first_pulse) -
                                    first_pulse);
         row < slots.rows() && d_timing.start(cpi, row) < end; ++row) {
        for (size_t i = 0; i < d_strips.size(); ++i) {
            strip& part = d_strips[i];
            const int64_t start = (d_timing.start(cpi, row) - begin) * size + part.offset;
            const int64_t first = std::max<int64_t>(start, 0);
            const int64_t last = std::min(start + width, (end - begin) * size);
            if (first < last)
                copy(part,
                     slots.slot(static_cast<int>(i), d_staging.first_slot() + ahead) + row * width +
                         (first - start),
                     static_cast<const std::byte*>(items[part.port]) + first, last - first);
        }
    }
}

void window_gatherer::copy(strip& part, std::byte* to, const std::byte* from, size_t width)
{
    engine::transfer& held = part.held;
    if (held.rows > 0 && width == held.width && to == held.to + held.rows * width) {
        if (held.rows == 1)
            held.from_pitch = from - held.from;
        if (from == held.from + held.rows * held.from_pitch) {
            ++held.rows;
            return;
        }
    }
    flush(part);
    held = {to, width, from, width, width, 1};
}

void window_gatherer::flush(strip& part)
{
    if (part.held.rows > 0)
        d_staging.copies().copy(std::exchange(part.held, {}));
}

void window_gatherer::flush()
{
    for (strip& part : d_strips)
        flush(part);
}

const engine::cube& window_gatherer::rows()
{
    const bool shared = d_order == interleaving::sample;
    for (int channel = 0; channel < d_channels; ++channel)
        d_rows.channel[channel] =
            d_staging.slots().slot(shared ? 0 : channel, d_staging.first_slot()) +
            (shared ? channel * d_sample_size : 0);
    d_rows.pitch = d_staging.slots().pitch();
    return d_rows;
}

const engine::cube& window_gatherer::rows_in_place(const gr_vector_const_void_star& items,
                                                   int64_t begin, uint64_t cpi)
{
    const bool shared = d_order == interleaving::sample;
    for (int channel = 0; channel < d_channels; ++channel) {
        const strip& part = d_strips[shared ? 0 : channel];
        d_rows.channel[channel] = static_cast<std::byte*>(const_cast<void*>(items[part.port])) +
                                  (d_timing.start(cpi, 0) - begin) * item_size() + part.offset +
                                  (shared ? channel * d_sample_size : 0);
    }
    d_rows.pitch = d_timing.length() * item_size();
    return d_rows;
}

} // namespace gr::gpuradar
