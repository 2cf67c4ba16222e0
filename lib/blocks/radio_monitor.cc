// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/radio_monitor.h>

#include "blocks/radio_health.h"
#include "blocks/radio_stream.h"
#include "blocks/window_timing.h"
#include "transport/guarded_block.h"

#include <mutex>
#include <set>

namespace gr::gpuradar {

namespace {

class radio_monitor_impl : public radio_monitor, public transport::guarded_block
{
public:
    radio_monitor_impl(const layout& pulses, radio_format format, uint64_t cpis, double timeout,
                       const placement& where)
        : gr::block("radio_monitor", format.ports(pulses.channels), format.ports(pulses.channels)),
          guarded_block(where), d_pulses(pulses), d_timing(pulses), d_format(format),
          d_end(cpis > 0 ? d_timing.end(cpis - 1) : INT64_MAX), d_timeout(timeout),
          d_clock(pulses.sample_rate)
    {
        clear_totals();
        message_port_register_out(pmt::mp("ended"));
        message_port_register_in(pmt::mp("async_msgs"));
        set_msg_handler(pmt::mp("async_msgs"), [this](const pmt::pmt_t& message) {
            const std::lock_guard lock(d_mutex);
            count_events(d_totals, message);
        });
    }

    layout output_layout() const override { return d_pulses; }

    void set_start_time(double seconds) override
    {
        d_start_time = check_range("start_time", seconds, -1, 1e10);
    }

    radio_totals totals() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_totals;
    }

    std::vector<std::string> warnings() const override
    {
        std::vector<std::string> all;
        for (const auto& [kind, words] : troubles(totals(), d_listened))
            all.push_back(words);
        return all;
    }

    bool check_topology(int /*ninputs*/, int /*noutputs*/) override
    {
        // A tenth of a second of room lets the radio ride out a pause in the chain.
        request_input_room(static_cast<size_t>(std::min(0.05 * d_pulses.sample_rate, 0x1p23)));
        return true;
    }

    //! The scheduler asks a starved block a few times a second, so a dead radio can't hang it.
    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        const bool ending = told_to_end() || d_position >= d_end || is_overdue();
        std::fill(required.begin(), required.end(), ending ? 0 : 1);
    }

private:
    void clear_totals()
    {
        const std::lock_guard lock(d_mutex);
        d_totals = {};
        d_totals.clipped.resize(d_pulses.channels);
        d_totals.peak.resize(d_pulses.channels);
    }

    void begin_run() override
    {
        clear_totals();
        d_clock = d_start_time < 0 ? stream_clock(d_pulses.sample_rate)
                                   : stream_clock(d_pulses.sample_rate, d_start_time.load());
        d_position = 0;
        d_expected.reset();
        d_listened = false;
        d_logged.clear();
        d_last_heard = d_last_logged = monotonic_seconds();
    }

    void end_run() override
    {
        message_port_pub(pmt::mp("ended"), pmt::make_dict()); // to gr-uhd, an empty command
        log_new_troubles();
    }

    bool is_overdue() const
    {
        return d_timeout > 0 && monotonic_seconds() - d_last_heard > d_timeout;
    }

    void log_new_troubles()
    {
        d_last_logged = monotonic_seconds();
        for (const auto& [kind, words] : troubles(totals(), d_listened))
            if (d_logged.insert(kind).second)
                d_logger->warn("{:s}", words);
    }

    void check_rate(int items)
    {
        get_tags_in_window(d_tags, 0, 0, items, d_rate_key);
        for (const gr::tag_t& tag : d_tags)
            require(std::abs(pmt::to_double(tag.value) / d_pulses.sample_rate - 1) < 1e-9,
                    "the radio samples at {} Hz, but the radar's sample_rate is {} Hz; choose a "
                    "rate that the radio has, for both",
                    pmt::to_double(tag.value), d_pulses.sample_rate);
    }

    void tag_time(int64_t sample)
    {
        const pmt::pmt_t time =
            rx_time::write(static_cast<long double>(sample) / d_pulses.sample_rate);
        for (int port = 0; port < d_pulses.channels; ++port)
            add_item_tag(port, nitems_written(port), rx_time::key(), time);
    }

    void tag_any_gap()
    {
        if (!d_expected) {
            tag_time(0);
            d_expected = 0;
            const std::lock_guard lock(d_mutex);
            d_totals.late_start = static_cast<double>(d_position) / d_pulses.sample_rate;
        }
        if (d_position != *d_expected)
            tag_time(d_position);
    }

    //! Only the windows count: leakage may well saturate a receiver between them.
    void measure_windows(const gr_vector_const_void_star& inputs, int items)
    {
        const int64_t end = d_position + items;
        const std::lock_guard lock(d_mutex);
        d_totals.samples += items;
        for (uint64_t pulse = d_timing.first_unfinished(d_position);; ++pulse) {
            const int64_t start =
                d_timing.start(pulse / d_pulses.rows, static_cast<int>(pulse % d_pulses.rows));
            if (start >= end)
                break;
            const int64_t first = std::max(start, d_position) - d_position;
            const int64_t count = std::min(start + d_timing.length(), end) - d_position - first;
            for (size_t port = 0; port < inputs.size(); ++port) {
                if (d_format.is_int16)
                    measure_level(d_totals, port,
                                  static_cast<const int16_t*>(inputs[port]) + 2 * first, count);
                else
                    measure_level(d_totals, port,
                                  static_cast<const float*>(inputs[port]) + 2 * first, count);
            }
        }
        d_listened = static_cast<int64_t>(d_totals.samples) >= d_timing.end(0);
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        if (d_position >= d_end)
            return WORK_DONE;
        int items =
            std::min(noutput_items, *std::min_element(ninput_items.begin(), ninput_items.end()));
        require(items > 0 || !is_overdue(),
                "the receiver is silent: the radio has sent no samples for {} s. If it never did, "
                "its start time had passed or is far off: start later (start_delay), and check "
                "its clock. Otherwise check its link and its power",
                d_timeout);
        if (items == 0)
            return 0;
        d_last_heard = monotonic_seconds();

        check_rate(items);
        get_tags_in_window(d_tags, 0, 0, items, rx_time::key());
        for (const int64_t said : d_clock.read(d_tags, nitems_read(0), items))
            d_position = said;
        const bool early = d_position < 0;
        // After a gap that passes the end, one sample carries the tag that tells of it.
        items = static_cast<int>(std::clamp<int64_t>((early ? 0 : d_end) - d_position, 1, items));
        if (!early) {
            tag_any_gap();
            copy_samples(input_items, 0, output_items, 0, items, d_format.size());
            measure_windows(input_items, items);
            d_expected = d_position + items;
        }
        d_position += items;
        consume_each(items);
        if (d_last_heard - d_last_logged > 0.25)
            log_new_troubles();
        return early ? 0 : items;
    }

    layout d_pulses;
    window_timing d_timing;
    radio_format d_format;
    int64_t d_end; //!< the sample to stop at
    double d_timeout;
    std::atomic<double> d_start_time{-1.0};
    pmt::pmt_t d_rate_key = pmt::intern("rx_rate");

    stream_clock d_clock;
    int64_t d_position = 0;            //!< of the next input sample, from the start time
    std::optional<int64_t> d_expected; //!< where the output's readers take the stream to be
    std::vector<gr::tag_t> d_tags;
    double d_last_heard = 0.0, d_last_logged = 0.0; //!< s on the monotonic clock
    std::set<std::string> d_logged;
    std::atomic<bool> d_listened{false}; //!< for a CPI

    mutable std::mutex d_mutex;
    radio_totals d_totals;
};

} // namespace

radio_monitor::sptr radio_monitor::make(const layout& pulses, const std::string& format,
                                        double start_time, uint64_t cpis, double timeout,
                                        const placement& where)
{
    check_range("cpis", cpis, 0, INT64_MAX / 4 / window_timing(check_continuous(pulses)).end(1));
    auto monitor = gnuradio::make_block_sptr<radio_monitor_impl>(
        pulses, radio_format(format), cpis, check_range("timeout", timeout, 0, 1e6), where);
    monitor->set_start_time(start_time);
    return monitor;
}

} // namespace gr::gpuradar
