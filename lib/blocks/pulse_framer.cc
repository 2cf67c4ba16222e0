// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/pulse_framer.h>

#include "blocks/arguments.h"
#include "blocks/clock.h"
#include "blocks/window_gatherer.h"
#include "design/checks.h"
#include "transport/heads_up.h"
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
          d_gatherer(lane(), d_pulses, spec.format.size(), order), d_first_cpi(first_cpi),
          d_end_cpi(cpis > 0 ? first_cpi + cpis : UINT64_MAX),
          d_end(cpis > 0 ? d_timing.end(d_end_cpi - 1) : INT64_MAX)
    {
        set_input_signature(gr::io_signature::make(d_gatherer.ports(), d_gatherer.ports(),
                                                   static_cast<int>(d_gatherer.item_size())));
        spec.sample_stride = d_gatherer.sample_stride();
        d_converter = lane()->make(spec);
        const double period = d_pulses.sample_rate / d_pulses.prf;
        if (!d_pulses.gated && std::abs(period - std::round(period)) > 1e-9 * period &&
            d_pulses.share.cpi_first == 0 && d_pulses.share.first_cell == 0)
            d_logger->warn("sample_rate / prf is {:.4f}, so windows jitter by a sample. Unless the "
                           "transmitter rounds alike, that limits MTI to about 11 dB; choose a prf "
                           "that divides the sample rate",
                           period);
    }

    void set_time_origin(double seconds) override
    {
        const std::lock_guard lock(d_mutex);
        d_origin = check_finite("seconds", seconds);
    }

    framer_totals totals() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_totals;
    }

    bool dropped(uint64_t cpi) const override
    {
        const std::lock_guard lock(d_mutex);
        return cpi < d_first_cpi || std::any_of(d_dropped.begin(), d_dropped.end(), [&](auto run) {
                   return cpi >= run.first && cpi < run.second;
               });
    }

    bool check_topology(int ninputs, int noutputs) override
    {
        stream_block::check_topology(ninputs, noutputs);
        // Two uploads' worth, in a ring of twice that; but not whole CPIs of mostly idle samples.
        const size_t uploads = d_gatherer.staged().slots().slots();
        const size_t most = (size_t{96} << 20U) / d_gatherer.item_size() / d_gatherer.ports();
        const size_t least = (size_t{1} << 20U) / d_gatherer.item_size();
        const size_t period = d_timing.start(1, 0) - d_timing.start(0, 0);
        request_input_room(
            std::min(std::max(period * uploads * d_pulses.share.cpi_step, least), most));
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        std::fill(required.begin(), required.end(), d_running && d_position >= d_end ? 0 : 1);
    }

private:
    void begin_run() override
    {
        stream_block::begin_run();
        std::vector<transport::host_ring> rings;
        rings.reserve(d_gatherer.ports());
        for (int port = 0; port < d_gatherer.ports(); ++port)
            rings.emplace_back(detail()->input(port)->buffer(), *lane());
        d_gatherer.attach(std::move(rings));
        d_running = false;
        d_unlocked = std::exchange(d_last_detail, detail()).lock() == detail();
        if (lane()->has_own_memory())
            d_heads_up.start(*this, lane());
        // A merger asks before the first sample has told whether the stream starts over.
        const std::lock_guard lock(d_mutex);
        d_dropped.clear();
    }

    void end_run() override
    {
        d_gatherer.attach({});
        d_heads_up.stop();
        stream_block::end_run();
    }

    //! This lane's first CPI from \p cpi on.
    uint64_t own_from(uint64_t cpi) const
    {
        const uint64_t step = d_pulses.share.cpi_step;
        return cpi + (d_pulses.share.cpi_first + step - cpi % step) % step;
    }

    int64_t sample_at(const pmt::pmt_t& time)
    {
        const std::lock_guard lock(d_mutex);
        if (!d_origin)
            d_origin = rx_time::read(time) - (d_running ? d_position : 0) /
                                                 static_cast<long double>(d_pulses.sample_rate);
        const long double seconds = rx_time::read(time, *d_origin);
        require(std::abs(seconds * d_pulses.sample_rate) < 0x1p62L,
                "an rx_time tag is {} s from the time origin, which is too far to count samples",
                static_cast<double>(seconds));
        return std::llround(seconds * d_pulses.sample_rate);
    }

    //! Follows a time tag on the first of \p items. Returns how many come before the next tag.
    int follow_time(int items)
    {
        const uint64_t first = nitems_read(0);
        get_tags_in_range(d_tags, 0, first, first + items, rx_time::key());
        std::optional<int64_t> said;
        for (const gr::tag_t& tag : d_tags) {
            if (tag.offset == first)
                said = sample_at(tag.value);
            else
                items = std::min(items, static_cast<int>(tag.offset - first));
        }
        if (!d_running) {
            require(said || !d_unlocked,
                    "unlock() discarded samples, and no rx_time tag says where the stream goes on, "
                    "so its windows can't be found; use a source that tags each start");
            // A source that carries on after a restart loses only the CPI that it was in.
            if (!said || *said < d_position || d_position == 0)
                start_over();
            skip(INT64_MIN / 2, said.value_or(0));
            d_running = true;
        } else if (said && *said != d_position) {
            require(
                *said > d_position,
                "rx_time went back by {} samples: set the radio's time before streaming starts, "
                "and check that sample_rate is the stream's",
                d_position - *said);
            note_gap(*said - d_position);
            skip(d_position, *said);
        }
        return items;
    }

    void start_over()
    {
        d_cpi = own_from(d_first_cpi);
        const std::lock_guard lock(d_mutex);
        d_totals.cpis_before = d_totals.cpis + d_totals.cpis_dropped;
    }

    void note_gap(uint64_t samples)
    {
        const std::lock_guard lock(d_mutex);
        d_totals.samples_lost += samples;
        const uint64_t gaps = ++d_totals.gaps;
        if ((gaps & (gaps - 1)) == 0 && d_pulses.share.cpi_first == 0 &&
            d_pulses.share.first_cell == 0)
            d_logger->warn(
                "gap {:d}: {:d} samples are missing, and the CPIs that they belong to are "
                "dropped. From a radio this is an overflow: lower the sample rate or the "
                "load on the host",
                gaps, samples);
    }

    //! Moves on to \p end, dropping the CPIs that need samples from \p begin up to there.
    void skip(int64_t begin, int64_t end)
    {
        d_position = end;
        if (!d_timing.overlaps(d_cpi, begin, end))
            return;
        const uint64_t last = d_timing.first_unfinished(end) / d_pulses.rows;
        const uint64_t whole =
            std::max(d_timing.overlaps(last, begin, end) ? last + 1 : last, d_cpi + 1);
        const uint64_t next = own_from(std::max(std::min(whole, d_end_cpi), d_cpi));

        constexpr size_t remembered = 1024;
        const std::lock_guard lock(d_mutex);
        d_totals.cpis_dropped += (next - d_cpi) / d_pulses.share.cpi_step;
        // CPIs lost in a row stay one run, or a merger could wait for one that was forgotten.
        if (d_dropped.empty() || d_dropped.back().second != d_cpi)
            d_dropped.emplace_back(d_cpi, next);
        d_dropped.back().second = d_cpi = next;
        if (d_dropped.size() > remembered)
            d_dropped.pop_front();
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        if (d_running && d_position >= d_end)
            return WORK_DONE;
        const int items = follow_time(*std::min_element(ninput_items.begin(), ninput_items.end()));
        transport::staging& staged = d_gatherer.staged();
        const int most = outputs()[0].room(std::min(noutput_items, staged.room()));

        engine::batch cpis{d_cpi, d_pulses.share.cpi_step, 0};
        int64_t end = std::max(std::min(d_position + items, d_end), d_position);
        while (d_cpi < d_end_cpi) {
            d_gatherer.gather(input_items, d_position, end, d_cpi, cpis.count);
            const int64_t cpi_end = d_timing.end(d_cpi);
            if (cpi_end > end)
                break;
            d_cpi += cpis.step;
            if (++cpis.count == most) {
                end = cpi_end;
                break;
            }
        }
        d_gatherer.flush();
        const double per_second = d_pulses.gated
                                      ? static_cast<double>(d_timing.length()) * d_pulses.prf
                                      : d_pulses.sample_rate;
        if (cpis.count > 0 || static_cast<double>(d_timing.end(d_cpi) - end) <
                                  per_second * transport::heads_up::notice)
            d_heads_up.send();
        if (cpis.count > 0) {
            staged.hand_over();
            d_converter->run(d_gatherer.rows(), outputs()[0].rows(output_items), cpis);
            outputs()[0].produce(output_items, cpis);
        }
        staged.finish(cpis.count);
        consume_each(static_cast<int>(end - d_position));
        d_position = end;

        const std::lock_guard lock(d_mutex);
        d_totals.cpis += cpis.count;
        d_totals.samples_left_over = d_timing.left_over(std::min(d_position, d_end));
        return WORK_CALLED_PRODUCE;
    }

    layout d_pulses;
    window_timing d_timing;
    window_gatherer d_gatherer;
    std::unique_ptr<engine::stage> d_converter;
    transport::heads_up d_heads_up;
    uint64_t d_first_cpi, d_end_cpi;
    int64_t d_end; //!< the sample to stop at

    bool d_running = false; //!< whether this run has seen a sample
    int64_t d_position = 0; //!< of the next sample, from the time origin
    uint64_t d_cpi = 0;     //!< being gathered
    std::vector<gr::tag_t> d_tags;
    std::weak_ptr<gr::block_detail> d_last_detail; //!< unlock() keeps it, and start() doesn't
    bool d_unlocked = false;                       //!< whether unlock() began this run

    mutable std::mutex d_mutex;
    std::optional<long double> d_origin;
    framer_totals d_totals;
    std::deque<std::pair<uint64_t, uint64_t>> d_dropped;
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

} // namespace

pulse_framer::sptr pulse_framer::make(const layout& pulses, const std::string& format,
                                      const std::string& interleave, bool swap_iq,
                                      const complex_taps& gains, uint64_t first_cpi, uint64_t cpis,
                                      const placement& where)
{
    check_input(pulses, {stream_kind::pulses}, {}, "pulses");
    const auto order = static_cast<interleaving>(
        check_choice("interleave", interleave, {"ports", "sample", "pulse"}));
    require(order != interleaving::pulse || pulses.gated || pulses.channels == 1,
            "interleave is \"pulse\", but that needs gated windows");
    const window_timing timing(pulses);
    const int64_t most_cpis = INT64_MAX / 4 / std::max<int64_t>(timing.end(1), 1);
    check_range("first_cpi", first_cpi, 0, most_cpis);
    check_range("cpis", cpis, 0, most_cpis);

    engine::convert_spec spec{pulses, format_for(pulses, format), 0, gains};
    spec.format.swap_iq = swap_iq;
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
    return gnuradio::make_block_sptr<pulse_framer_impl>(spec, order, first_cpi, cpis, where);
}

} // namespace gr::gpuradar
