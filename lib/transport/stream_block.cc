// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/stream_block.h"

#include "core/checks.h"
#include "dsp/tables.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar::transport {

namespace {

std::vector<int> item_sizes(const std::vector<layout>& streams)
{
    std::vector<int> sizes;
    for (const layout& stream : streams) {
        stream.validate();
        sizes.insert(sizes.end(), stream.ports(), static_cast<int>(stream.item_size()));
    }
    return sizes;
}

} // namespace

stream_block::stream_block(const placement& where, const std::vector<layout>& inputs,
                           const std::vector<layout>& outputs, memory samples)
    : guarded_block(where)
{
    if (const std::vector<int> sizes = item_sizes(inputs); !sizes.empty()) {
        const int ports = static_cast<int>(sizes.size());
        set_input_signature(gr::io_signature::makev(ports, ports, sizes));
    }
    if (const std::vector<int> sizes = item_sizes(outputs); !sizes.empty())
        set_output_signature(
            gr::io_signature::makev(1, static_cast<int>(sizes.size()), sizes,
                                    gr_vector_buffer_type(sizes.size(), ring::type())));

    size_t largest = 1;
    for (const std::vector<layout>* streams : {&inputs, &outputs})
        for (const layout& stream : *streams)
            largest = std::max(largest, slot_bytes(stream, processor()->has_own_memory()));
    d_max_cpis = batch_cpis(processor()->gpu_memory(), largest);
    set_max_noutput_items(d_max_cpis);

    int port = 0;
    for (const layout& stream : inputs) {
        d_inputs.emplace_back(*this, processor(), stream, port, samples == memory::host);
        port += stream.ports();
    }
    port = 0;
    for (const layout& stream : outputs) {
        d_outputs.emplace_back(*this, processor(), stream, port,
                               ring_slots(processor()->gpu_memory(), largest),
                               samples == memory::host);
        port += stream.ports();
    }
}

layout stream_block::output_layout() const
{
    return d_outputs.empty() ? d_inputs.front().stream() : d_outputs.front().stream();
}

bool stream_block::check_topology(int /*ninputs*/, int /*noutputs*/)
{
    d_rings_made = 0;
    d_cut_short = false;
    size_t items = 1;
    for (const stream_input& input : d_inputs)
        items = std::max(items, input.items_wanted());
    request_input_room(items - 1); // the runtime adds one, which would double a ring of two CPIs
    return true;
}

void stream_block::forecast(int /*noutput_items*/, gr_vector_int& required)
{
    // One CPI is enough: a call takes all that are waiting, and never waits for more.
    auto port = required.begin();
    for (const stream_input& input : d_inputs)
        port = std::fill_n(port, input.stream().ports(), input.stream().items_per_cpi());
}

bool stream_block::reads_device_side(const gr::buffer_reader& input) const
{
    return std::any_of(d_inputs.begin(), d_inputs.end(),
                       [&](const stream_input& stream) { return stream.reads_device_side(input); });
}

ring_plan stream_block::next_ring()
{
    int port = d_rings_made++;
    auto output = d_outputs.begin();
    for (; port >= output->stream().ports(); ++output)
        port -= output->stream().ports();
    return output->plan(port);
}

const stream_output* stream_block::output_at(int port) const
{
    for (const stream_output& output : d_outputs)
        if ((port -= output.stream().ports()) < 0)
            return &output;
    return nullptr;
}

void stream_block::begin_run()
{
    for (stream_input& input : d_inputs)
        input.start();
    for (stream_output& output : d_outputs)
        output.start();
}

void stream_block::end_run()
{
    d_cut_short = !detail()->done();
    for (stream_input& input : d_inputs)
        input.stop();
    for (stream_output& output : d_outputs)
        output.stop();
}

void cpi_block::begin_run()
{
    stream_block::begin_run();
    d_was_escorted = false;
    d_pulse_id = 0;
    d_in.resize(inputs().size());
    d_out.resize(outputs().size());
    const layout stream = stream_block::output_layout();
    d_next = {static_cast<uint64_t>(stream.share.cpi_first), stream.cpi_stride(), 0};
}

int cpi_block::advance(int noutput_items, const gr_vector_int& ninput_items,
                       const gr_vector_const_void_star& input_items,
                       const gr_vector_void_star& output_items)
{
    if (!d_was_escorted)
        return take(noutput_items, ninput_items, input_items, output_items, false);
    // An escort may have worked since the scheduler looked.
    return take(std::min(noutput_items, look_at_ports()), d_items, d_from, d_to, false);
}

bool cpi_block::work_for_escort()
{
    bool any = false;
    work_as_guest([&] {
        d_was_escorted = true;
        const uint64_t before = nitems_read(0);
        take(look_at_ports(), d_items, d_from, d_to, true);
        any = nitems_read(0) != before;
    });
    return any;
}

void cpi_block::get_ready()
{
    work_as_guest([this] {
        for (int port = 0; port < detail()->noutputs(); ++port)
            dynamic_cast<ring&>(*detail()->output(port)).touch_next_item();
        look_at_ports(); // which brings the rings' counts to this core
        rehearse();
    });
}

// Does what the scheduler does before work(). Returns the CPIs that the outputs have room for.
int cpi_block::look_at_ports()
{
    gr::block_detail& ports = *detail();
    d_items.clear();
    d_from.clear();
    d_to.clear();
    for (int port = 0; port < ports.ninputs(); ++port) {
        gr::buffer_reader& input = *ports.input(port);
        const gr::thread::scoped_lock lock(*input.mutex());
        d_items.push_back(input.items_available());
        d_from.push_back(input.read_pointer());
    }
    int room = max_cpis();
    for (int port = 0; port < ports.noutputs(); ++port) {
        gr::buffer& output = *ports.output(port);
        const gr::thread::scoped_lock lock(*output.mutex());
        room = std::min(room, output.space_available());
        d_to.push_back(output.write_pointer());
    }
    return room;
}

int cpi_block::take(int room, const gr_vector_int& items, const gr_vector_const_void_star& from,
                    const gr_vector_void_star& to, bool escorted)
{
    engine::batch cpis = d_next;
    cpis.count = std::min(room, max_cpis());
    for (const stream_output& output : outputs())
        cpis.count = output.room(cpis.count);
    for (stream_input& input : inputs()) {
        const engine::batch waiting = input.waiting(items, cpis.count, checks_layout());
        if (waiting.count == 0)
            return 0;
        require(&input == &inputs().front() || waiting.first == cpis.first,
                "one input is at CPI {} and another at CPI {}; they must come from one framer",
                cpis.first, waiting.first);
        cpis = waiting;
    }
    // Planning for a new waveform takes too long for a framer's thread.
    const changed_pulse* pulse = inputs().empty() ? nullptr : inputs().front().pulse().get();
    if (pulse != nullptr && escorted && pulse->id != d_pulse_id)
        return 0;
    d_pulse_id = pulse != nullptr ? pulse->id : 0;
    cpis.count = admit(cpis);
    if (cpis.count == 0)
        return WORK_DONE;
    d_backlog = !inputs().empty() && items[0] / inputs()[0].stream().items_per_cpi() > cpis.count;

    for (size_t i = 0; i < d_in.size(); ++i)
        d_in[i] = inputs()[i].fetch(from, cpis.count);
    for (size_t i = 0; i < d_out.size(); ++i)
        d_out[i] = outputs()[i].rows(to);
    if (!inputs().empty())
        for (stream_output& output : outputs()) {
            output.carry(inputs().front().pulse());
            output.set_lacking(inputs().front().lacking());
        }
    process(d_in, d_out, cpis);
    // In this order, since under an escort the block's own thread ends the stream as soon as it
    // sees a finished input empty.
    for (stream_output& output : outputs())
        output.produce(to, cpis);
    for (stream_input& input : inputs())
        input.consume(cpis.count);
    d_next.first = cpis.index(cpis.count);
    return outputs().empty() ? 0 : WORK_CALLED_PRODUCE;
}

} // namespace gr::gpuradar::transport
