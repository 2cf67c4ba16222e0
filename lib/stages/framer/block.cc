// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/pulse_framer.h>

#include "core/checks.h"
#include "pipeline/arguments.h"
#include "stages/framer/cpi_ledger.h"
#include "stages/framer/sample_position.h"
#include "stages/framer/spec.h"
#include "stages/framer/window_gatherer.h"
#include "transport/deliveries.h"
#include "transport/escort.h"
#include "transport/stream_block.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <mutex>

namespace gr::gpuradar {

namespace {

class pulse_framer_impl : public pulse_framer, public transport::stream_block
{
public:
    pulse_framer_impl(engine::convert_spec spec, interleaving order, uint64_t first_cpi,
                      uint64_t cpis, const placement& where)
        : gr::block("pulse_framer", transport::no_ports(), transport::no_ports()),
          stream_block(where, {}, {spec.output}), d_pulses(spec.output), d_timing(d_pulses),
          d_gatherer(processor(), d_pulses, spec.format.size(), order), d_first_cpi(first_cpi),
          d_end_cpi(cpis > 0 ? first_cpi + cpis : UINT64_MAX),
          d_end(cpis > 0 ? d_timing.end(d_end_cpi - 1) : INT64_MAX),
          d_samples(*this, d_pulses.sample_rate, d_gatherer.ports(), d_gatherer.item_size(),
                    std::max(d_timing.start(1, 0) - d_timing.start(0, 0), int64_t{d_pulses.rows}) /
                        d_pulses.rows),
          d_ledger(d_pulses.share)
    {
        set_input_signature(gr::io_signature::make(d_gatherer.ports(), d_gatherer.ports(),
                                                   static_cast<int>(d_gatherer.item_size())));
        d_ledger.start_at(first_cpi);
        spec.sample_stride = d_gatherer.sample_stride();
        d_converter = make_engine(*processor(), spec);
        const double period = d_pulses.sample_rate / d_pulses.prf;
        if (!d_pulses.gated && std::abs(period - std::round(period)) > 1e-9 * period &&
            d_pulses.share.cpi_first < d_pulses.entries() && d_pulses.share.first_cell == 0)
            d_logger->warn("sample_rate / prf is {:.4f}, so windows jitter by a sample. Unless the "
                           "transmitter rounds alike, that limits MTI to about 11 dB; choose a prf "
                           "that divides the sample rate",
                           period);
    }

    void set_time_origin(double seconds) override
    {
        const std::lock_guard lock(d_mutex);
        d_samples.set_origin(check_finite("seconds", seconds));
    }

    void start_over() override
    {
        const std::lock_guard lock(d_mutex);
        d_samples.start_over();
    }

    framer_totals totals() const override
    {
        const std::lock_guard lock(d_mutex);
        framer_totals counted = d_ledger.losing_from(d_deliveries.cut_at(false));
        counted.cpis_dropped += unframed();
        return counted;
    }

    bool dropped(uint64_t cpi) const override
    {
        const std::lock_guard lock(d_mutex);
        return cpi < d_first_cpi || d_ledger.has_dropped(cpi);
    }

    bool check_topology(int ninputs, int noutputs) override
    {
        settle_last_run();
        stream_block::check_topology(ninputs, noutputs);
        // Two uploads' worth, in a ring of twice that; but not whole CPIs of mostly idle samples.
        const size_t uploads = d_gatherer.staged().slots().slots();
        const size_t most = (size_t{96} << 20U) / d_gatherer.item_size() / d_gatherer.ports();
        const size_t least = (size_t{1} << 20U) / d_gatherer.item_size() / d_gatherer.ports();
        const size_t period = d_timing.start(1, 0) - d_timing.start(0, 0);
        request_input_room(
            std::min(std::max(period * uploads * d_pulses.share.cpi_step, least), most));
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        std::fill(required.begin(), required.end(),
                  d_running && d_position >= d_end ? 0 : d_samples.items_needed());
    }

private:
    void begin_run() override
    {
        stream_block::begin_run();
        std::vector<gr::buffer_sptr> rings(d_gatherer.ports());
        for (int port = 0; port < d_gatherer.ports(); ++port)
            rings[port] = detail()->input(port)->buffer();
        d_pinned.renew(rings, *processor());
        d_running = false;
        d_escort.start(*this, processor());
        const std::lock_guard lock(d_mutex);
        d_samples.begin_run();
        d_deliveries.watch(*this);
    }

    void end_run() override
    {
        d_escort.stop();
        stream_block::end_run();
        const std::lock_guard lock(d_mutex);
        if (d_samples.end_run())
            d_interrupted = true;
    }

    //! Counts what stop() or lock() left in the buffers, just before GNU Radio empties them.
    void settle_last_run()
    {
        const std::lock_guard lock(d_mutex);
        d_ledger.totals = d_ledger.losing_from(d_deliveries.cut_at(true));
        d_deliveries.clear();
        // A merger asks for dropped CPIs before a sample has told whether the stream starts over.
        d_ledger.forget_run();
        d_samples.settle();
        d_unframed = unframed();
    }

    //! The whole CPIs that the source had given, and the framer not taken, at a stop() or lock().
    uint64_t unframed() const
    {
        if (!d_interrupted)
            return 0;
        const uint64_t given = d_timing.first_unfinished(d_samples.given()) / d_pulses.rows;
        return d_ledger.count_until(std::min(given, d_end_cpi));
    }

    //! Finds where the next samples belong, and drops the CPIs that lack any from before them.
    //! Returns how many there are.
    int place(const gr_vector_int& items, const gr_vector_const_void_star& pointers)
    {
        const std::lock_guard lock(d_mutex);
        const sample_position::reading next = d_samples.read(items, pointers, checks_layout());
        if (next.items == 0)
            return 0;
        if (next.starts_over) {
            d_ledger.totals.cpis_dropped += d_unframed;
            d_ledger.start_at(d_first_cpi);
        }
        d_interrupted = false;
        d_unframed = 0;
        if (next.first) {
            skip(INT64_MIN / 2, next.position);
        } else if (next.position != d_position) {
            note_gap(next.position - d_position);
            skip(d_position, next.position);
        }
        d_running = true;
        return next.items;
    }

    void note_gap(uint64_t samples)
    {
        d_ledger.totals.samples_lost += samples;
        const uint64_t gaps = ++d_ledger.totals.gaps;
        if ((gaps & (gaps - 1)) == 0 && d_pulses.share.cpi_first == 0 &&
            d_pulses.share.first_cell == 0)
            d_logger->warn(
                "gap {:d}: {:d} samples are missing, and the CPIs that they belong to are "
                "dropped. From a radio this is an overflow: lower the sample rate or the "
                "load on the host. In a DCA1000's capture it is lost packets: raise the packet "
                "delay",
                gaps, samples);
    }

    //! Moves on to \p end, dropping the CPIs that need samples from \p begin up to there.
    void skip(int64_t begin, int64_t end)
    {
        d_position = end;
        if (!d_timing.overlaps(d_ledger.next(), begin, end))
            return;
        const uint64_t last = d_timing.first_unfinished(end) / d_pulses.rows;
        const uint64_t whole =
            std::max(d_timing.overlaps(last, begin, end) ? last + 1 : last, d_ledger.next() + 1);
        d_ledger.drop(d_ledger.count_until(std::min(whole, d_end_cpi)));
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        if (d_running && d_position >= d_end)
            return WORK_DONE;
        d_escort.begin_work();
        if (const int items = place(ninput_items, input_items); items > 0)
            frame(items, noutput_items, input_items, output_items);
        d_escort.end_work();
        return WORK_CALLED_PRODUCE;
    }

    void frame(int items, int room, const gr_vector_const_void_star& input_items,
               const gr_vector_void_star& output_items)
    {
        transport::staging& staged = d_gatherer.staged();
        const int most = outputs()[0].room(std::min(room, staged.room()));

        uint64_t cpi = d_ledger.next();
        engine::batch cpis{cpi, d_pulses.share.cpi_step, 0};
        const int64_t given = d_position + items;
        int64_t end = std::max(std::min(given, d_end), d_position);
        const bool in_place = d_gatherer.reads_in_place() && d_timing.start(cpi, 0) >= d_position &&
                              d_timing.end(cpi) <= end;
        while (cpi < d_end_cpi) {
            if (!in_place)
                d_gatherer.gather(input_items, d_position, end, cpi, cpis.count);
            const int64_t cpi_end = d_timing.end(cpi);
            if (cpi_end > end)
                break;
            cpi += cpis.step;
            if (++cpis.count == most || (in_place && (cpis.step > 1 || d_timing.end(cpi) > end))) {
                end = cpi_end;
                break;
            }
        }
        d_gatherer.flush();
        if (cpis.count > 0) {
            staged.hand_over();
            d_converter->run(in_place
                                 ? d_gatherer.rows_in_place(input_items, d_position, cpis.first)
                                 : d_gatherer.rows(),
                             outputs()[0].rows(output_items), cpis);
            outputs()[0].produce(output_items, cpis);
        }
        const int64_t lacking = d_timing.end(cpi) - given; // for the next CPI
        if (cpis.count == 1 && lacking > 0)
            d_escort.carry();
        staged.finish(in_place ? 0 : cpis.count);
        pass(end, cpis.count, input_items[0]);
        if (cpis.count == 0)
            d_escort.expect(static_cast<double>(lacking) /
                            (d_pulses.gated ? static_cast<double>(d_timing.length()) * d_pulses.prf
                                            : d_pulses.sample_rate));
    }

    //! Consumes the samples up to \p end, which made \p cpis.
    void pass(int64_t end, int cpis, const void* first_item)
    {
        const std::lock_guard lock(d_mutex);
        d_samples.consume(static_cast<int>(end - d_position), first_item);
        d_position = end;
        d_ledger.pass(cpis);
        d_ledger.totals.samples_left_over = d_timing.left_over(std::min(d_position, d_end));
    }

    layout d_pulses;
    window_timing d_timing;
    window_gatherer d_gatherer;
    std::unique_ptr<engine::transform> d_converter;
    transport::escort d_escort;
    transport::pinned_rings d_pinned;
    uint64_t d_first_cpi, d_end_cpi;
    int64_t d_end; //!< the sample to stop at

    bool d_running = false; //!< whether this run has seen a sample
    int64_t d_position = 0; //!< of the next sample, from the time origin

    mutable std::mutex d_mutex; //!< for all that follows
    sample_position d_samples;
    cpi_ledger d_ledger;
    transport::deliveries d_deliveries;
    bool d_interrupted = false; //!< from a stop() or lock() until the next sample has its place
    uint64_t d_unframed = 0;    //!< unframed(), as it was at the restart
};

engine::sample_format format_for(const layout& pulses, const std::string& name)
{
    constexpr std::array own_formats{"cf32_le", "rf32_le", "ri16_le", "ci16_le"};
    const auto own = engine::sample_format::parse(own_formats.at(static_cast<size_t>(pulses.type)));
    const auto format = name.empty() ? own : engine::sample_format::parse(name);
    require(format.is_complex == own.is_complex &&
                (own.scalar == engine::scalar_kind::f32 || format.scalar == own.scalar),
            "format is \"{}\", but that can't become {}: complex samples become complex64 and real "
            "ones float32, and 16-bit ones may stay as they are",
            name, pulses.describe());
    return format;
}

interleaving order_of(const std::string& interleave)
{
    return static_cast<interleaving>(
        check_choice("interleave", interleave, {"ports", "sample", "pulse"}));
}

//! Refuses windows that a DCA1000's \p format can't hold.
void check_lanes(const layout& pulses, const engine::sample_format& format, interleaving order)
{
    require(format.lanes != 4 || (pulses.channels == 4 && order == interleaving::sample),
            "a capture of four lanes has 4 channels, interleaved by sample, but this is {}",
            pulses.describe());
    if (format.lanes != 2)
        return;
    require(pulses.gated && (order == interleaving::pulse || pulses.channels == 1),
            "a capture of two lanes has gated windows, with its channels interleaved by pulse");
    require(!format.is_complex || pulses.share.whole_cells == 0,
            "a capture of two lanes can't be split by range; split it by CPI");
    require(!format.is_complex || pulses.cells % 2 == 0,
            "samples_per_pulse is {}, but must be even, as two lanes carry samples two at a time",
            pulses.cells);
}

//! Checks all of the framer's arguments.
engine::convert_spec conversion(const layout& pulses, const std::string& format,
                                const std::string& interleave, bool swap_iq,
                                const complex_taps& gains, uint64_t first_cpi, uint64_t cpis)
{
    check_one_prf(check_input(pulses, {stream_kind::pulses}, {}, "pulses"));
    const interleaving order = order_of(interleave);
    require(order != interleaving::pulse || pulses.gated || pulses.channels == 1,
            "interleave is \"pulse\", but that needs gated windows");
    const window_timing timing(pulses);
    const int64_t most_cpis = INT64_MAX / 4 / std::max<int64_t>(timing.end(1), 1);
    check_range("first_cpi", first_cpi, 0, most_cpis);
    check_range("cpis", cpis, 0, most_cpis);

    engine::convert_spec spec{pulses, format_for(pulses, format), 0, gains};
    spec.format.swap_iq = swap_iq;
    check_lanes(pulses, spec.format, order);
    if (gains.empty()) {
        spec.gains.assign(pulses.channels, 1.0);
    } else {
        require(check_taps("gains", gains).size() == static_cast<size_t>(pulses.channels),
                "gains has {} values, but must have one for each of the {} channels", gains.size(),
                pulses.channels);
        const bool real_gains =
            std::all_of(gains.begin(), gains.end(), [](auto gain) { return gain.imag() == 0; });
        require(!spec.keeps_integers() && (spec.format.is_complex || real_gains),
                "gains can't be applied to {}: they need float samples, and complex ones complex",
                pulses.describe());
    }
    return spec;
}

} // namespace

layout pulse_framer::shape(const layout& pulses, const std::string& format,
                           const std::string& interleave, bool swap_iq, const complex_taps& gains,
                           uint64_t first_cpi, uint64_t cpis)
{
    return conversion(pulses, format, interleave, swap_iq, gains, first_cpi, cpis).output;
}

std::pair<int, size_t> pulse_framer::input_ports(const layout& pulses, const std::string& format,
                                                 const std::string& interleave)
{
    return ports_of(pulses.channels, format_for(pulses, format).size(), order_of(interleave));
}

pulse_framer::sptr pulse_framer::make(const layout& pulses, const std::string& format,
                                      const std::string& interleave, bool swap_iq,
                                      const complex_taps& gains, uint64_t first_cpi, uint64_t cpis,
                                      const placement& where)
{
    return gnuradio::make_block_sptr<pulse_framer_impl>(
        conversion(pulses, format, interleave, swap_iq, gains, first_cpi, cpis),
        order_of(interleave), first_cpi, cpis, where);
}

} // namespace gr::gpuradar
