// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/repeat_source.h>

#include "core/checks.h"
#include "core/clock.h"
#include "dsp/tables.h"
#include "scene/gated_source.h"
#include "transport/stream_block.h"

#include <gnuradio/block_detail.h>

#include <mutex>

namespace gr::gpuradar {

namespace {

class repeat_rows : public repeat_source, public transport::cpi_block
{
public:
    repeat_rows(const layout& stream, const std::byte* data, int held, uint64_t cpis,
                const placement& where)
        : gr::block("repeat_source", transport::no_ports(), transport::no_ports()),
          cpi_block(where, {}, {stream}), d_end(cpis > 0 ? cpis : UINT64_MAX),
          d_width(stream.item_size()), d_held(processor(), stream, held)
    {
        for (int cpi = 0; cpi < held; ++cpi)
            for (int channel = 0; channel < stream.channels;
                 ++channel, data += d_width * stream.rows)
                processor()->kernels().copy({d_held.slot(channel, cpi), d_held.pitch(), data,
                                             d_width, d_width, static_cast<size_t>(stream.rows)});
        processor()->kernels().drain();
        if (const auto& ring = outputs()[0].device()) {
            d_in_slot.assign(ring->slots(), -1);
            ring->forbid_changes();
        }
    }

    std::vector<double> release_times() const override { return {}; }

private:
    int admit(const engine::batch& cpis) override
    {
        const uint64_t left = cpis.first < d_end ? (d_end - cpis.first - 1) / cpis.step + 1 : 0;
        return static_cast<int>(std::min<uint64_t>(left, cpis.count));
    }

    void process(const cubes& /*in*/, const cubes& out, const engine::batch& cpis) override
    {
        const size_t rows = d_held.rows();
        for (int i = 0; i < cpis.count; ++i) {
            const int number = static_cast<int>(cpis.index(i) % d_held.slots());
            if (!d_in_slot.empty() &&
                std::exchange(d_in_slot[(nitems_written(0) / rows + i) % d_in_slot.size()],
                              number) == number)
                continue;
            for (int channel = 0; channel < static_cast<int>(out[0].channel.size()); ++channel)
                processor()->kernels().copy({out[0].row<std::byte>(channel, i * rows), out[0].pitch,
                                             d_held.slot(channel, number), d_held.pitch(), d_width,
                                             rows});
        }
    }

    uint64_t d_end;
    size_t d_width;
    transport::slab d_held;
    std::vector<int> d_in_slot; //!< which CPI each slot of a device ring has
};

class repeat_samples : public repeat_source, public gated_source
{
public:
    repeat_samples(const layout& pulses, const std::byte* data, int held, uint64_t cpis, bool paced,
                   const placement& where)
        : gr::block("repeat_source", transport::no_ports(), transport::no_ports()),
          gated_source(where, pulses, cpis, paced), d_held(held), d_size(pulses.sample_size()),
          d_notes_times(paced && cpis > 0),
          d_data(data, data + first_sample(held) * pulses.channels * d_size)
    {
        // More than a framer asks for, so that this sets the size: whole repeats, if pages allow.
        const size_t uploads = size_t{5} * transport::upload_cpis(processor()->gpu_memory(),
                                                                  transport::cpi_bytes(longest()));
        const size_t items = first_sample(engine::round_up(uploads, held));
        for (int port = 0; port < pulses.channels; ++port)
            set_min_output_buffer(port, static_cast<long>(std::min<size_t>(items, 1 << 29)));
    }

    std::vector<double> release_times() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_release_times;
    }

private:
    void fill(uint64_t cpi, size_t first, size_t count, const gr_vector_void_star& to) override
    {
        const size_t ring = detail()->output(0)->bufsize();
        const bool already_there = ring % first_sample(d_held) == 0 && nitems_written(0) >= ring;
        const size_t start = first_sample(cpi % d_held) * to.size() + first;
        for (size_t channel = 0; channel < to.size() && !already_there; ++channel)
            std::copy_n(&d_data[(start + channel * cpi_samples(cpi)) * d_size], count * d_size,
                        static_cast<std::byte*>(to[channel]));
        if (d_notes_times && first + count == cpi_samples(cpi)) {
            const std::lock_guard lock(d_mutex);
            d_release_times.push_back(monotonic_seconds());
        }
    }

    size_t d_held;
    size_t d_size;
    bool d_notes_times;
    std::vector<std::byte> d_data;
    mutable std::mutex d_mutex;
    std::vector<double> d_release_times;
};

} // namespace

repeat_source::sptr repeat_source::make(const layout& stream, const void* data, size_t bytes,
                                        uint64_t cpis, bool as_samples, bool paced,
                                        const placement& where)
{
    stream.validate();
    require(!stream.is_report(), "the layout is {}, but must be of samples", stream.describe());
    require(as_samples || !paced, "paced is true, but that needs as_samples");
    const int entries = as_samples ? stream.entries() : 1;
    size_t each = entries > 1 ? 0 : transport::cpi_bytes(stream);
    for (int entry = 0; entries > 1 && entry < entries; ++entry)
        each += transport::cpi_bytes(stream.entry(entry));
    require(bytes > 0 && bytes % each == 0 && bytes / each * entries <= INT32_MAX,
            "data has {} bytes, but must be whole {} of {}: {} bytes each", bytes,
            entries > 1 ? "rounds of CPIs" : "CPIs", stream.describe(), each);
    const auto* first = static_cast<const std::byte*>(data);
    const int held = static_cast<int>(bytes / each) * entries;
    if (as_samples)
        return gnuradio::make_block_sptr<repeat_samples>(stream, first, held, cpis, paced, where);
    return gnuradio::make_block_sptr<repeat_rows>(stream, first, held, cpis, where);
}

} // namespace gr::gpuradar
