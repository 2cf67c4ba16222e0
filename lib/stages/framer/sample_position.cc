// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/framer/sample_position.h"

#include "core/checks.h"
#include "core/clock.h"
#include "transport/input_tags.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>

namespace gr::gpuradar {

sample_position::sample_position(gr::block& block, double sample_rate, int ports, size_t item_size,
                                 int64_t period)
    : d_block(block), d_sample_rate(sample_rate), d_item_size(item_size),
      // Samples that repeat for a whole period have their echoes in the same places.
      d_opening_bytes(item_size * std::clamp<size_t>((size_t{1} << 18U) / item_size, 1, period)),
      d_ports(ports)
{
}

void sample_position::begin_run()
{
    d_unlocked = d_sensor.is_unlock(d_block);
    for (size_t i = 0; i < d_histories.size() && d_unlocked; ++i)
        d_ports[i].discarded += d_histories[i];
    d_histories.clear();
    for (port& each : d_ports)
        each.has_time = false;
    d_placed = false;
    d_first = true;
    d_needed = 1;
}

bool sample_position::end_run()
{
    d_cut_short = !d_block.detail()->done();
    for (int i = 0; i < static_cast<int>(d_ports.size()) && d_cut_short; ++i)
        d_ways.emplace_back(d_block, i);
    return d_cut_short;
}

void sample_position::settle()
{
    if (d_ways.empty())
        return;
    gr::buffer_reader& input = *d_block.detail()->input(0);
    remember(input.read_pointer(), input.items_available());
    d_source_ended = false;
    for (size_t i = 0; i < d_ways.size(); ++i) {
        d_ports[i].discarded += d_ways[i].unread();
        d_ports[i].source = d_ways[i].source();
        d_histories.push_back(d_ways[i].history());
        d_countable = d_countable && d_ways[i].is_single();
        d_source_ended = d_source_ended || d_ways[i].source_has_ended();
    }
    d_in_opening = false;
    d_ways.clear();
}

int64_t sample_position::given() const
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < d_ports.size(); ++i) {
        const double ahead = d_ports[i].discarded + (d_ways.empty() ? 0 : d_ways[i].unread());
        least = std::min(least, d_ports[i].position + static_cast<int64_t>(ahead));
    }
    return least;
}

//! The position that a tag gives to an input's first item. Cuts \p items short before a later tag.
std::optional<int64_t> sample_position::time_said(int index, int& items)
{
    const uint64_t first = d_block.nitems_read(index);
    transport::input_tags(d_block, d_tags, index, first, first + items, rx_time::key());
    std::optional<int64_t> said;
    for (const gr::tag_t& tag : d_tags) {
        if (tag.offset > first) {
            items = std::min(items, static_cast<int>(tag.offset - first));
            continue;
        }
        if (!d_origin)
            d_origin = rx_time::read(tag.value) - (d_placed ? d_ports[index].position : 0) /
                                                      static_cast<long double>(d_sample_rate);
        const long double seconds = rx_time::read(tag.value, *d_origin);
        require(std::abs(seconds * d_sample_rate) < 0x1p62L,
                "an rx_time tag is {} s from the time origin, which is too far to count samples",
                static_cast<double>(seconds));
        said = std::llround(seconds * d_sample_rate);
    }
    return said;
}

sample_position::reading sample_position::read(const gr_vector_int& items,
                                               const gr_vector_const_void_star& pointers,
                                               bool all_ports)
{
    reading next;
    next.items = *std::min_element(items.begin(), items.end());
    std::optional<int64_t> latest;
    for (int i = 0; i < (all_ports ? static_cast<int>(d_ports.size()) : 1); ++i) {
        const std::optional<int64_t> said = time_said(i, next.items);
        if (!said)
            continue;
        require(!d_placed || *said >= d_ports[i].position,
                "rx_time went back by {} samples: set the radio's time before streaming starts, "
                "and check that sample_rate is the stream's",
                d_ports[i].position - *said);
        d_ports[i].position = *said;
        d_ports[i].has_time = true;
        latest = std::max(latest.value_or(*said), *said);
    }
    if (!d_placed) {
        if (latest)
            d_starts_over = *latest < d_position || d_position == 0;
        else if (!resume_untimed(next, pointers[0]))
            return {};
        for (port& each : d_ports)
            each.discarded = 0;
        if (d_starts_over) {
            d_opening.clear();
            d_in_opening = true;
        }
        d_placed = d_countable = true;
        d_told_to_start_over = false;
        d_needed = 1;
    }
    if (!bring_in_step(next))
        return {};
    next.first = std::exchange(d_first, false);
    next.starts_over = std::exchange(d_starts_over, false);
    d_position = next.position;
    return next;
}

bool sample_position::may_carry_on() const
{
    if (!d_cut_short || d_told_to_start_over || (d_source_ended && !d_unlocked))
        return false;
    for (int i = 0; i < static_cast<int>(d_ports.size()); ++i)
        if (transport::upstream(d_block, i).source() != d_ports[i].source)
            return false;
    return std::any_of(d_ports.begin(), d_ports.end(),
                       [](const port& each) { return each.position != 0 || each.discarded > 0; });
}

//! Places a run whose first sample has no time. Returns false if that takes more samples.
bool sample_position::resume_untimed(reading& next, const void* first)
{
    d_starts_over = !may_carry_on();
    if (!d_starts_over && !d_opening.empty()) {
        const size_t bytes = std::min(d_opening.size(), next.items * d_item_size);
        d_starts_over = std::equal(d_opening.data(), d_opening.data() + bytes,
                                   static_cast<const std::byte*>(first));
        const auto whole = static_cast<int>(d_opening.size() / d_item_size);
        if (d_starts_over && next.items < whole && std::exchange(d_needed, whole) < whole)
            return false;
    }
    for (port& each : d_ports) {
        const double whole = std::round(each.discarded);
        require(d_starts_over || (d_countable && std::abs(each.discarded - whole) < 1e-6 &&
                                  (d_unlocked || !d_opening.empty())),
                "{} discarded samples, and no rx_time tag says where the stream goes on, so its "
                "windows can't be found; use a source that tags each start, or rewind this one "
                "and call the framer's start_over()",
                d_unlocked ? "unlock()" : "stop()");
        each.position = d_starts_over ? 0 : each.position + static_cast<int64_t>(whole);
    }
    return true;
}

//! Passes over what some inputs have from before the others' first sample. True if there was none.
bool sample_position::bring_in_step(reading& next)
{
    const auto has_time = [](const port& each) { return each.has_time; };
    const bool any_time = std::any_of(d_ports.begin(), d_ports.end(), has_time);
    int64_t earliest = INT64_MAX;
    next.position = INT64_MIN;
    for (const port& each : d_ports)
        if (each.has_time || !any_time) {
            earliest = std::min(earliest, each.position);
            next.position = std::max(next.position, each.position);
        }
    if (earliest == next.position) {
        // An input without tags keeps pace with those that have them.
        for (port& each : d_ports)
            each.position = next.position;
        return true;
    }
    require(!any_time || std::all_of(d_ports.begin(), d_ports.end(), has_time),
            "the rx_time tags of two inputs are {} samples apart, and another input has none to "
            "say which it goes with; tag every input",
            next.position - earliest);
    if (any_time && !std::exchange(d_has_warned, true))
        gr::logger(d_block.alias())
            .warn("the inputs' rx_time tags are {:d} samples apart; only the times that all of "
                  "them have are used",
                  next.position - earliest);
    for (int i = 0; i < static_cast<int>(d_ports.size()); ++i) {
        const auto behind =
            static_cast<int>(std::min<int64_t>(next.position - d_ports[i].position, next.items));
        d_block.consume(i, behind);
        d_ports[i].position += behind;
    }
    d_in_opening = false;
    return false;
}

void sample_position::consume(int items, const void* first)
{
    remember(first, items);
    d_block.consume_each(items);
    d_position += items;
    for (port& each : d_ports)
        each.position = d_position;
}

void sample_position::remember(const void* first, int items)
{
    if (!d_in_opening)
        return;
    const auto* bytes = static_cast<const std::byte*>(first);
    d_opening.insert(d_opening.end(), bytes,
                     bytes + std::min(items * d_item_size, d_opening_bytes - d_opening.size()));
}

} // namespace gr::gpuradar
