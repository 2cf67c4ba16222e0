// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/radio_monitor.h>

#include "radio/port_times.h"
#include "radio/radio_clock.h"
#include "radio/radio_health.h"
#include "radio/regridder.h"
#include "radio/transmit_ledger.h"
#include "transport/guarded_block.h"

#include <mutex>
#include <set>
#include <thread>

namespace gr::gpuradar {

namespace {

// gr-uhd's thread for a transmitter's events sleeps for 0.1 s whenever they have paused.
constexpr double usual_wait = 0.25;
// Seconds without an acknowledgement after which they are taken to have ceased.
constexpr double acknowledgement_wait = 2.0;

class radio_monitor_impl : public radio_monitor, public transport::guarded_block
{
public:
    radio_monitor_impl(const layout& pulses, radio_format format, uint64_t cpis, double timeout,
                       const placement& where)
        : gr::block("radio_monitor", format.ports(pulses.channels), format.ports(pulses.channels)),
          guarded_block(where), d_pulses(pulses), d_timing(pulses), d_format(format),
          d_end(cpis > 0 ? d_timing.end(cpis - 1) : INT64_MAX),
          d_end_pulse(cpis > 0 ? cpis * pulses.rows : UINT64_MAX), d_timeout(timeout),
          d_train_rate(pulses.sample_rate), d_clock(pulses), d_ledger(pulses, d_end_pulse),
          d_regridder(format, pulses.channels)
    {
        clear_totals();
        message_port_register_out(pmt::mp("ended"));
        message_port_register_in(pmt::mp("async_msgs"));
        set_msg_handler(pmt::mp("async_msgs"),
                        [this](const pmt::pmt_t& message) { note_events(message); });
    }

    layout output_layout() const override { return d_pulses; }

    void set_start_time(double seconds) override
    {
        d_start_time = check_range("start_time", seconds, -1, 1e10);
        d_starts_over = true;
    }

    void set_transmit_wait(double seconds) override
    {
        d_wait = check_range("seconds", seconds, 0, 10);
    }

    void set_radio_rate(double hertz) override { d_train_rate = check_radio_rate(hertz, d_pulses); }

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
        // Beyond what waits, a tenth of a second lets the radio ride out a pause in the chain.
        const double rate = d_pulses.sample_rate;
        request_input_room(static_cast<size_t>(std::min(0.05 * rate, 0x1p23) +
                                               std::min(0.55 * d_wait * rate, 0x1p26)));
        return true;
    }

    //! The scheduler asks a starved block a few times a second, so a dead radio can't hang it.
    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        const bool ending = told_to_end() || has_ended() || is_overdue();
        std::fill(required.begin(), required.end(), ending ? 0 : 1);
    }

private:
    void clear_totals()
    {
        const std::lock_guard lock(d_mutex);
        d_totals = {};
        d_totals.clipped.resize(d_pulses.channels);
        d_totals.peak.resize(d_pulses.channels);
        d_totals.sample_rate = d_train_rate;
    }

    void begin_run() override
    {
        clear_totals();
        if (d_starts_over.exchange(false) || d_start_time < 0) {
            d_clock.start(d_start_time, d_train_rate);
            d_ledger = transmit_ledger(d_pulses, d_end_pulse);
        } else {
            d_ledger.expect_a_break();
        }
        d_ports.forget();
        d_regridder.restart(0);
        d_fraction = 0;
        d_position = d_resume = 0;
        d_next_spoiled = 0;
        d_expected.reset();
        d_arrivals.clear();
        d_arrived = d_waited = 0;
        d_is_timed = d_reached_start = d_transmits = false;
        d_listened = false;
        d_logged.clear();
        d_last_heard = d_last_logged = monotonic_seconds();
    }

    void end_run() override
    {
        message_port_pub(pmt::mp("ended"), pmt::make_dict()); // to gr-uhd, an empty command
        log_new_troubles();
    }

    bool has_ended() const { return d_expected.value_or(0) >= d_end; }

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

    void note_events(const pmt::pmt_t& message)
    {
        const std::lock_guard lock(d_mutex);
        for (const transmit_event& event : transmit_event::read(message)) {
            d_transmits = true;
            if (const auto at = event.seconds ? d_clock.sample_at(*event.seconds) : std::nullopt)
                d_ledger.note(event, *at, d_totals);
            else
                d_ledger.note_untimed(event, d_position,
                                      d_position + static_cast<int64_t>(d_arrived - nitems_read(0)),
                                      d_totals);
        }
    }

    //! Reads the tags on the first of \p items, and shortens \p items to end before the next
    //! rx_time tag.
    void follow_tags(int& items)
    {
        d_ports.check(*this, d_pulses.channels, items);
        get_tags_in_window(d_tags, 0, 0, items);
        const std::optional<long double> said = d_clock.read(d_tags, nitems_read(0), items);
        const std::lock_guard lock(d_mutex);
        d_totals.sample_rate = d_clock.rate();
        const double drift = (d_clock.rate() / d_train_rate - 1) * static_cast<double>(d_position);
        require(!d_transmits || std::abs(drift) < 0.05,
                "the radio samples at {} Hz and the pulses are timed for {} Hz, so ranges drift; "
                "add a USRP Set-up, or give this block and the pulse train set_radio_rate()",
                d_clock.rate(), d_train_rate.load());
        if (said &&
            (!std::exchange(d_is_timed, true) || std::abs(*said - d_position - d_fraction) >= 0.5))
            jump_to(*said);
        if (d_position >= 0 && !std::exchange(d_reached_start, true))
            d_totals.late_start = static_cast<double>(d_position) / d_pulses.sample_rate;
    }

    void jump_to(long double place)
    {
        const int64_t left = d_position - d_regridder.lag();
        d_totals.overflows += d_reached_start && place > d_position;
        d_position = std::llround(place);
        d_fraction = static_cast<double>(place - d_position);
        d_regridder.restart(d_fraction);
        d_resume = std::max<int64_t>(d_position + d_regridder.lag(), 0);

        // The receiver's digital oscillator starts again with its stream. So a CPI that spans the
        // gap must be dropped, even if its windows are whole.
        const uint64_t pulse = d_timing.first_unfinished(d_resume), cpi = pulse / d_pulses.rows;
        const auto row = static_cast<int>(pulse % d_pulses.rows);
        if (row > 0 && left < d_resume && !d_timing.overlaps(cpi, left, d_resume))
            d_resume = d_timing.start(cpi, row) + 1;
    }

    //! How many of the \p items from sample \p at may go on: the transmitter has reported on them,
    //! or they have waited long enough for it to.
    int settled(int64_t at, int items)
    {
        if (at < d_ledger.settled())
            return static_cast<int>(std::min<int64_t>(items, d_ledger.settled() - at));
        const double wait =
            d_wait > 0 && d_ledger.is_acknowledging() ? acknowledgement_wait : d_wait.load();
        while (!d_arrivals.empty() && d_last_heard - d_arrivals.front().second >= wait) {
            d_waited = d_arrivals.front().first;
            d_arrivals.pop_front();
        }
        if (d_waited <= nitems_read(0))
            return 0;
        items = static_cast<int>(std::min<uint64_t>(items, d_waited - nitems_read(0)));
        d_ledger.settle(at + items);
        return items;
    }

    void note_arrival(int items)
    {
        d_last_heard = monotonic_seconds();
        while (!d_arrivals.empty() && d_arrivals.front().first <= nitems_read(0))
            d_arrivals.pop_front();
        if (nitems_read(0) + items > d_arrived)
            d_arrivals.emplace_back(d_arrived = nitems_read(0) + items, d_last_heard);
    }

    void count_spoiled(int64_t begin, int64_t end)
    {
        const std::lock_guard lock(d_mutex);
        uint64_t cpi = std::max(d_timing.first_unfinished(begin) / d_pulses.rows, d_next_spoiled);
        for (; d_timing.overlaps(cpi, begin, end); d_next_spoiled = ++cpi)
            ++d_totals.cpis_spoiled;
    }

    void tag_time(int64_t sample)
    {
        const pmt::pmt_t time =
            rx_time::write(static_cast<long double>(sample) / d_pulses.sample_rate);
        for (int port = 0; port < d_pulses.channels; ++port)
            add_item_tag(port, nitems_written(port), rx_time::key(), time);
    }

    void tag_any_gap(int64_t at)
    {
        if (!d_expected)
            tag_time(0);
        if (at != d_expected.value_or(0))
            tag_time(at);
    }

    void measure(const gr_vector_const_void_star& inputs, int items)
    {
        const std::lock_guard lock(d_mutex);
        d_totals.samples += items;
        measure_windows(d_totals, d_pulses, d_format, inputs, d_position, items);
        d_listened = static_cast<int64_t>(d_totals.samples) >= d_timing.end(0);
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        if (has_ended())
            return WORK_DONE;
        const int available = *std::min_element(ninput_items.begin(), ninput_items.end());
        int items = std::min(noutput_items, available);
        require(items > 0 || !is_overdue(),
                "the receiver is silent: the radio has sent no samples for {} s. If it never did, "
                "its start time had passed or is far off: start later (start_delay), and check "
                "its clock. Otherwise check its link and its power",
                d_timeout);
        if (items == 0)
            return 0;
        note_arrival(available);
        if (d_last_heard - d_last_logged > 0.25)
            log_new_troubles();
        follow_tags(items);

        const int64_t at = d_position - d_regridder.lag();
        bool passes = at >= d_resume;
        // After a gap that passes the end, one sample carries the tag that tells of it.
        items = static_cast<int>(std::clamp<int64_t>((passes ? d_end : d_resume) - at, 1, items));
        if (passes) {
            items = settled(at, items);
            if (items == 0) {
                // The scheduler calls again at once, after it has handed over any messages.
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
                return 0;
            }
            passes = at >= d_end || !d_ledger.withholds(at, items);
            if (!passes)
                count_spoiled(at, at + items);
        }
        d_regridder.run(input_items, 0, output_items, 0, items);
        if (passes) {
            tag_any_gap(at);
            measure(input_items, items);
            d_ledger.passed(at + items);
            d_expected = at + items;
        }
        d_position += items;
        consume_each(items);
        return passes ? items : 0;
    }

    layout d_pulses;
    window_timing d_timing;
    radio_format d_format;
    int64_t d_end; //!< the sample to stop at
    uint64_t d_end_pulse;
    double d_timeout;
    std::atomic<double> d_train_rate, d_start_time{-1.0}, d_wait{usual_wait};
    std::atomic<bool> d_starts_over{true};

    radio_clock d_clock;
    port_times d_ports{d_pulses.sample_rate};
    transmit_ledger d_ledger;
    regridder d_regridder;
    int64_t d_position = 0;      //!< of the next input sample, from the start time
    double d_fraction = 0.0;     //!< of a sample, by which it comes after that
    int64_t d_resume = 0;        //!< the first sample that can pass after the last gap
    uint64_t d_next_spoiled = 0; //!< the first CPI not yet counted as spoiled
    bool d_is_timed = false, d_reached_start = false, d_transmits = false;
    std::deque<std::pair<uint64_t, double>> d_arrivals; //!< counts of items, and when they had come
    uint64_t d_arrived = 0, d_waited = 0;               //!< counts of items
    std::optional<int64_t> d_expected; //!< where the output's readers take the stream to be
    std::vector<gr::tag_t> d_tags;
    double d_last_heard = 0.0, d_last_logged = 0.0; //!< s on the monotonic clock
    std::set<std::string> d_logged;
    std::atomic<bool> d_listened{false}; //!< whether a whole CPI's samples have passed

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
