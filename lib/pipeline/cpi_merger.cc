// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/cpi_merger.h>

#include "core/checks.h"
#include "dsp/noise_model.h"
#include "pipeline/arguments.h"
#include "transport/stream_block.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpuradar {

namespace {

double likeness_of_cells(const layout& stream)
{
    return std::abs(design::range_correlation(stream.range, 2)[1]);
}

layout merged(const std::vector<layout>& inputs)
{
    const int lanes =
        static_cast<int>(check_range("the number of inputs", inputs.size(), 1, limits::channels));
    // The lanes may share one PRF's CPIs, which are themselves a share of the radar's.
    const lane_share& dealt = inputs[0].share;
    const int step = dealt.cpi_step == lanes * inputs[0].entries() ? inputs[0].entries() : 1;
    const int first = dealt.cpi_first % step;
    layout whole = inputs[0].cpi_share(first, step);
    require(whole.is_report() || whole.has_one_prf(),
            "the inputs are {} of several PRFs, but those can be merged only as reports",
            whole.describe());
    for (int i = 0; i < lanes; ++i) {
        layout wanted = inputs[0].cpi_share(first + i * step, lanes * step);
        if (!whole.has_one_prf()) { // whose windows may differ in length
            wanted.cells = inputs[i].cells;
            wanted.capacity = inputs[i].capacity;
            wanted.range_start = inputs[i].range_start;
            whole.round[i % whole.round.size()].range_shift =
                wanted.range_start - whole.range_start;
            // Later blocks judge all plots by one resolution, which must be the coarsest.
            if (likeness_of_cells(inputs[i]) > likeness_of_cells(whole) + 1e-9)
                whole.range = inputs[i].range;
        }
        require(
            inputs[i].hash() == wanted.hash() && inputs[i].item_size() == wanted.item_size() &&
                inputs[i].ports() == wanted.ports(),
            "input {} is {} from lane {} of {}, but must be like input 0 and from lane {} of {}", i,
            inputs[i].describe(), inputs[i].share.cpi_first, inputs[i].share.cpi_step,
            wanted.share.cpi_first, wanted.share.cpi_step);
        whole.cells = std::max(whole.cells, inputs[i].cells);
        whole.capacity = std::max(whole.capacity, inputs[i].capacity);
    }
    return whole;
}

class cpi_merger_impl : public cpi_merger, public transport::stream_block
{
public:
    cpi_merger_impl(const std::vector<layout>& shares, std::vector<pulse_framer::sptr> framers,
                    bool unbroken, const placement& where)
        : gr::block("cpi_merger", transport::no_ports(), transport::no_ports()),
          stream_block(where, shares, {merged(shares)}), d_stream(merged(shares)),
          d_lanes(static_cast<int>(shares.size())), d_framers(std::move(framers)),
          d_unbroken(unbroken), d_next(d_lanes)
    {
        require(d_framers.size() % shares.size() == 0,
                "framers has {} blocks, but must have none or one for each of the {} lanes",
                d_framers.size(), d_lanes);
        require(!unbroken || !d_framers.empty(), "unbroken is true, but that needs the framers");
        set_max_noutput_items(2 * max_cpis());
    }

    // Only the lane whose turn it is has to have anything.
    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        // One round at most: a long gap is crossed in one step, once the lanes are past it.
        for (int skipped = 0; skipped < d_lanes && loses_turn(); ++skipped)
            ++d_due;
        std::fill(required.begin(), required.end(), 0);
        const int first = turn() * d_stream.ports();
        // A lane that has ended since it was looked at must not end the merger.
        const bool passing = has_ended(turn()) && !all_ended() && !stops_here();
        const int items = passing ? 0 : d_stream.items_per_cpi();
        std::fill_n(required.begin() + first, d_stream.ports(), items);
    }

private:
    int turn() const { return static_cast<int>(d_due % d_lanes); }

    //! Whether the framer that had the CPI which is due has dropped it.
    bool was_dropped() const
    {
        const lane_share& own = d_stream.share;
        return d_framers[d_due % d_framers.size()]->dropped(own.cpi_first + d_due * own.cpi_step);
    }

    //! Whether the lane has no CPI waiting and, if \p for_good, never will.
    bool is_empty(int lane_index, bool for_good = false) const
    {
        const gr::buffer_reader_sptr input = detail()->input(lane_index * d_stream.ports());
        const gr::thread::scoped_lock lock(*input->mutex());
        return input->items_available() < d_stream.items_per_cpi() && (!for_good || input->done());
    }

    bool has_ended(int lane_index) const { return is_empty(lane_index, true); }

    //! Whether the CPI that is due will never come.
    bool loses_turn()
    {
        if (!has_ended(turn()))
            return !d_framers.empty() && was_dropped() && is_empty(turn());
        if (stops_here())
            return false;
        d_next[turn()] = UINT64_MAX;
        return true;
    }

    //! For a lane that has ended. Until a CPI has passed, the run's first one isn't known.
    bool stops_here() const { return d_unbroken && d_begun && !was_dropped(); }

    bool all_ended() const
    {
        for (int i = 0; i < d_lanes; ++i)
            if (!has_ended(i))
                return false;
        return true;
    }

    void begin_run() override
    {
        stream_block::begin_run();
        d_due = 0;
        d_begun = false;
        d_next.assign(d_lanes, 0);
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        d_items = ninput_items;
        d_from = input_items;
        d_to = output_items;
        for (int made = 0; made < noutput_items;) {
            const engine::batch head = inputs()[turn()].waiting(d_items, 1, checks_layout());
            if (head.count == 0)
                break;
            d_next[turn()] = head.first / d_stream.share.cpi_step;
            if (d_next[turn()] <= d_due) {
                pass_on(turn(), head.first);
                d_begun = true;
                ++made;
            }
            // After a long gap, go straight to the earliest CPI that any lane can still have.
            d_due = std::max(d_due + 1, *std::min_element(d_next.begin(), d_next.end()));
        }
        return WORK_CALLED_PRODUCE;
    }

    void pass_on(int lane_index, uint64_t cpi)
    {
        transport::stream_input& input = inputs()[lane_index];
        const engine::cube& from = input.fetch(d_from, 1);
        const engine::cube& to = outputs()[0].rows(d_to);
        const int items = d_stream.items_per_cpi();
        for (int port = 0; port < d_stream.ports(); ++port) {
            if (d_stream.is_report())
                std::copy_n(from.channel[0],
                            used_bytes(read_report(from.channel[0], input.stream())),
                            to.channel[0]);
            else
                processor()->kernels().copy({to.channel[port], to.pitch, from.channel[port],
                                             from.pitch, d_stream.item_size(),
                                             static_cast<size_t>(items)});
        }
        input.consume(1);
        outputs()[0].carry(input.pulse());
        outputs()[0].set_lacking(input.lacking());
        outputs()[0].produce(d_to, {cpi, d_stream.share.cpi_step, 1});

        for (int port = lane_index * d_stream.ports(); port < (lane_index + 1) * d_stream.ports();
             ++port) {
            d_items[port] -= items;
            d_from[port] =
                static_cast<const std::byte*>(d_from[port]) + items * input.stream().item_size();
        }
        for (void*& pointer : d_to)
            pointer = static_cast<std::byte*>(pointer) + items * d_stream.item_size();
    }

    layout d_stream;
    int d_lanes;
    std::vector<pulse_framer::sptr> d_framers;
    bool d_unbroken;
    bool d_begun = false;
    uint64_t d_due = 0;           //!< this and d_next count the output's own CPIs
    std::vector<uint64_t> d_next; //!< for each lane, a CPI that it has nothing earlier than
    gr_vector_int d_items;        // the scheduler's, moved on as CPIs pass
    gr_vector_const_void_star d_from;
    gr_vector_void_star d_to;
};

} // namespace

layout cpi_merger::shape(const std::vector<layout>& inputs,
                         const std::vector<pulse_framer::sptr>& /*framers*/, bool /*unbroken*/)
{
    return merged(inputs);
}

cpi_merger::sptr cpi_merger::make(const std::vector<layout>& inputs,
                                  const std::vector<pulse_framer::sptr>& framers, bool unbroken,
                                  const placement& where)
{
    return gnuradio::make_block_sptr<cpi_merger_impl>(inputs, framers, unbroken, where);
}

} // namespace gr::gpuradar
