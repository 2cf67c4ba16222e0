// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/cpi_packets.h>

#include "core/checks.h"
#include "core/clock.h"
#include "dsp/tables.h"
#include "transport/stream_block.h"

#include <cstring>
#include <mutex>
#include <optional>
#include <utility>

namespace gr::gpuradar {

namespace {

size_t port_bytes(const layout& stream) { return stream.items_per_cpi() * stream.item_size(); }

//! The header fields that describe a stream: its layout's hash, its type and its sizes.
packet_header header_of(const layout& stream)
{
    packet_header header;
    header.type = static_cast<uint8_t>(stream.type);
    header.gated = stream.gated ? 1 : 0;
    header.channels = stream.channels;
    header.rows = stream.rows;
    header.cells = stream.cells;
    header.layout_hash = stream.hash();
    return header;
}

gr::io_signature::sptr packet_port(const layout& stream)
{
    return gr::io_signature::make(1, 1, packet_size(stream));
}

class cpi_packer_impl : public cpi_packer, public transport::stream_block
{
public:
    cpi_packer_impl(const layout& input, const placement& where)
        : gr::block("cpi_packer", transport::no_ports(), transport::no_ports()),
          stream_block(where, {input}, {}, memory::host), d_stream(input),
          d_size(packet_size(input)), d_header(header_of(input))
    {
        set_output_signature(packet_port(input));
    }

private:
    void begin_run() override
    {
        stream_block::begin_run();
        d_header.sequence = 0;
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        transport::stream_input& input = inputs()[0];
        const engine::batch cpis = input.waiting(ninput_items, noutput_items, checks_layout());
        const engine::cube& from = input.fetch(input_items, cpis.count);
        for (int i = 0; i < cpis.count; ++i) {
            d_header.cpi = cpis.index(i);
            d_header.time_s = d_stream.time_s(d_header.cpi);
            pack(from, i, static_cast<std::byte*>(output_items[0]) + i * d_size);
            ++d_header.sequence;
        }
        input.consume(cpis.count);
        return cpis.count;
    }

    void pack(const engine::cube& from, int index, std::byte* packet) const
    {
        const size_t bytes = port_bytes(d_stream);
        std::memcpy(packet, &d_header, sizeof d_header);
        std::byte* end = packet + sizeof d_header;
        for (const std::byte* channel : from.channel)
            end = std::copy_n(channel + index * bytes, bytes, end);
        std::fill(end, packet + d_size, std::byte{0});
    }

    layout d_stream;
    size_t d_size;
    packet_header d_header;
};

class cpi_unpacker_impl : public cpi_unpacker, public transport::stream_block
{
public:
    cpi_unpacker_impl(const layout& output, const placement& where)
        : gr::block("cpi_unpacker", transport::no_ports(), transport::no_ports()),
          stream_block(where, {}, {output}, memory::host), d_stream(output),
          d_expected(header_of(output))
    {
        set_input_signature(packet_port(output));
    }

    link_totals totals() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_totals;
    }

    // The scheduler asks four times a second while there is room for output and no input.
    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        required[0] = 1;
        const double now = monotonic_seconds();
        d_waiting_since = d_waiting_since.value_or(now);
        const double patience = std::max(5.0, d_stream.time_s(4 * d_stream.share.cpi_step));
        if (now - *d_waiting_since < patience || std::exchange(d_silent, true))
            return;
        d_logger->warn("no packet has come for {:.0f} s: check the sender and its address",
                       patience);
        const std::lock_guard lock(d_mutex);
        ++d_totals.silences;
    }

private:
    void begin_run() override
    {
        stream_block::begin_run();
        d_waiting_since.reset();
        d_silent = false;
    }

    int advance(int /*noutput_items*/, const gr_vector_int& /*ninput_items*/,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        const auto* packet = static_cast<const std::byte*>(input_items[0]);
        packet_header header;
        std::memcpy(&header, packet, sizeof header);
        check(header);
        count(header);
        d_waiting_since.reset();
        if (std::exchange(d_silent, false))
            d_logger->info("the silence has ended, at CPI {:d}", header.cpi);

        const size_t bytes = port_bytes(d_stream);
        const engine::cube& to = outputs()[0].rows(output_items);
        for (int port = 0; port < d_stream.ports(); ++port)
            std::copy_n(packet + sizeof header + port * bytes, bytes, to.channel[port]);
        outputs()[0].produce(output_items, {header.cpi, d_stream.share.cpi_step, 1});
        consume_each(1);
        return WORK_CALLED_PRODUCE;
    }

    void check(const packet_header& header) const
    {
        require(header.magic == packet_header::our_magic,
                "an item isn't a packet of {} bytes: feed this block from a cpi_packer of {}",
                packet_size(d_stream), d_stream.describe());
        require(header.version == packet_header::our_version,
                "a packet has version {}, but must have version {}: run the same release on both "
                "hosts",
                header.version, packet_header::our_version);
        require((header.layout_hash == d_expected.layout_hash && header.type == d_expected.type &&
                 header.gated == d_expected.gated && header.channels == d_expected.channels) ||
                    !checks_layout(),
                "a packet of {} × {} × {} samples differs in shape, type, rates or framing from "
                "the {} that this block was made for: give both hosts the same description",
                header.channels, header.rows, header.cells, d_stream.describe());
    }

    //! Counts the packet and those missing before it.
    void count(const packet_header& header)
    {
        const std::lock_guard lock(d_mutex);
        if (header.sequence < d_next_sequence) {
            d_logger->warn("the sender has started again, at CPI {:d}", header.cpi);
            ++d_totals.restarts;
            d_next_sequence = 0;
        }
        const uint64_t lost = header.sequence - d_next_sequence;
        if (lost > 0) {
            d_totals.cpis_lost += lost;
            const uint64_t gaps = ++d_totals.gaps;
            if ((gaps & (gaps - 1)) == 0)
                d_logger->warn("gap {:d}: the link lost {:d} CPIs before CPI {:d}", gaps, lost,
                               header.cpi);
        }
        d_next_sequence = header.sequence + 1;
        ++d_totals.cpis;
    }

    layout d_stream;
    packet_header d_expected;
    uint64_t d_next_sequence = 0;
    std::optional<double> d_waiting_since;
    bool d_silent = false;

    mutable std::mutex d_mutex;
    link_totals d_totals;
};

} // namespace

int packet_size(const layout& stream)
{
    stream.validate();
    // Whole pages, or a stock block's ring would be rounded up to hundreds of packets.
    constexpr size_t page = 4096;
    const size_t used = sizeof(packet_header) + stream.ports() * port_bytes(stream);
    const size_t bytes = engine::round_up(used, page);
    return static_cast<int>(
        check_range("the bytes in a packed CPI", bytes, 1, limits::packet_bytes));
}

cpi_packer::sptr cpi_packer::make(const layout& input, const placement& where)
{
    return gnuradio::make_block_sptr<cpi_packer_impl>(input, where);
}

cpi_unpacker::sptr cpi_unpacker::make(const layout& output, const placement& where)
{
    return gnuradio::make_block_sptr<cpi_unpacker_impl>(output, where);
}

} // namespace gr::gpuradar
