// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipeline/look_block.h"

#include "core/checks.h"
#include "pipeline/arguments.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar {

look_block::look_block(const placement& where, const layout& input, const layout& output)
    : stream_block(where, {input}, {output})
{
}

void look_block::send(report_header header, uint64_t look, const std::byte* records, size_t count,
                      const float* evidence)
{
    const layout& made = outputs()[0].stream();
    const record_kind& kind = record_kind_of(made.kind);
    header.magic = kind.magic;
    header.version = report_version;
    header.reserved[0] = 0;
    header.reserved[1] = look;
    const size_t room = d_classes > 0 ? like().room(made) : made.capacity;
    do {
        header.found = header.stored = std::min(count, room);
        const std::byte* end = records + header.stored * kind.size;
        const float* next = evidence + header.stored * d_classes;
        d_queue.push_back({header, {records, end}, {evidence, next}});
        evidence = next;
        records = end;
        count -= header.stored;
        if (count > 0)
            d_queue.back().header.status &= ~status::ends_look;
    } while (count > 0);
}

void look_block::note_classes(const report_header& report)
{
    const appendix given = appendix_of(report, inputs()[0].stream(), appendix_kind::evidence);
    if (given.width == d_classes)
        return;
    require(!d_has_input, "the number of classes has changed from {} to {}", d_classes,
            given.width);
    d_classes = given.width;
    d_names = given.names;
    require(like().room(outputs()[0].stream()) > 0, "{} classes don't fit a report", d_classes);
}

bool look_block::has_input_ended() const
{
    const gr::buffer_reader_sptr input = detail()->input(0);
    const gr::thread::scoped_lock lock(*input->mutex());
    return input->done() && input->items_available() == 0;
}

void look_block::forecast(int /*noutput_items*/, gr_vector_int& required)
{
    required[0] = !d_queue.empty() || (!d_ended && has_input_ended()) ? 0 : 1;
}

void look_block::begin_run()
{
    stream_block::begin_run();
    d_ended = false;
}

int look_block::advance(int noutput_items, const gr_vector_int& ninput_items,
                        const gr_vector_const_void_star& input_items,
                        const gr_vector_void_star& output_items)
{
    transport::stream_input& input = inputs()[0];
    if (d_queue.empty() && ninput_items[0] > 0) {
        const int count = input.waiting(ninput_items, max_cpis(), checks_layout()).count;
        if (count > 0) {
            const engine::cube& reports = input.fetch(input_items, count);
            for (int i = 0; i < count; ++i) {
                const report_header& report =
                    read_report(reports.row<std::byte>(0, i), input.stream());
                note_classes(report);
                d_has_input = true;
                take(report);
            }
            input.consume(count);
        }
    } else if (d_queue.empty() && has_input_ended()) {
        if (std::exchange(d_ended, true))
            return WORK_DONE;
        input_ended();
    }

    transport::stream_output& output = outputs()[0];
    const int count =
        output.room(static_cast<int>(std::min<size_t>(d_queue.size(), noutput_items)));
    if (count > 0) {
        const engine::cube& to = output.rows(output_items);
        for (int i = 0; i < count; ++i, d_queue.pop_front()) {
            report_header* header = to.row<report_header>(0, i);
            *header = d_queue.front().header;
            std::copy(d_queue.front().records.begin(), d_queue.front().records.end(),
                      records_of<std::byte>(header));
            if (d_classes > 0)
                std::copy(d_queue.front().evidence.begin(), d_queue.front().evidence.end(),
                          add_appendix(*header, output.stream(), like()));
        }
        output.produce(output_items, {d_sent, 1, count});
        d_sent += count;
    }
    return WORK_CALLED_PRODUCE;
}

} // namespace gr::gpuradar
