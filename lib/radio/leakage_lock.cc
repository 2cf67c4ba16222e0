// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/leakage_lock.h>

#include "radio/radio_stream.h"
#include "transport/guarded_block.h"

#include <volk/volk.h>

namespace gr::gpuradar {

namespace {

// The leakage is in its place if it has this much of the power that it had at the lock. A slip of
// half a resolution cell leaves less.
constexpr float holding = 0.4F;

class leakage_lock_impl : public leakage_lock, public transport::guarded_block
{
public:
    leakage_lock_impl(const layout& pulses, const complex_taps& replica, int period,
                      radio_format format, double threshold_db, const placement& where)
        : gr::block("leakage_lock", format.ports(pulses.channels), format.ports(pulses.channels)),
          guarded_block(where), d_pulses(pulses), d_replica(replica.begin(), replica.end()),
          d_period(period), d_reach(period + static_cast<int>(replica.size())), d_format(format),
          d_threshold(static_cast<float>(std::pow(10, threshold_db / 10))), d_floats(d_reach),
          d_powers(period)
    {
    }

    layout output_layout() const override { return d_pulses; }
    uint64_t locks() const override { return d_locks; }

    bool check_topology(int /*ninputs*/, int /*noutputs*/) override
    {
        request_input_room(2 * static_cast<size_t>(d_reach));
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        std::fill(required.begin(), required.end(), d_cleared > 0 ? 1 : d_reach);
    }

private:
    void begin_run() override
    {
        d_locked = d_tag_due = false;
        d_position = d_cleared = d_searches = 0;
        d_level = 0;
        d_locks = 0;
    }

    //! \p count samples of \p input from \p first on. Their scale doesn't matter.
    const gr_complex* as_floats(const void* input, size_t first, size_t count)
    {
        if (!d_format.is_int16)
            return static_cast<const gr_complex*>(input) + first;
        volk_16ic_convert_32fc(d_floats.data(), static_cast<const lv_16sc_t*>(input) + first,
                               count);
        return d_floats.data();
    }

    float compressed_power(const gr_complex* samples) const
    {
        gr_complex sum;
        volk_32fc_x2_conjugate_dot_prod_32fc(&sum, samples, d_replica.data(), d_replica.size());
        return std::isfinite(std::norm(sum)) ? std::norm(sum) : 0;
    }

    //! Looks through one period. Returns how many samples come before the leakage, or all of them.
    int search(const gr_complex* samples)
    {
        for (int lag = 0; lag < d_period; ++lag)
            d_powers[lag] = compressed_power(samples + lag);
        const auto strongest = std::max_element(d_powers.begin(), d_powers.end());
        const auto lag = static_cast<int>(strongest - d_powers.begin());
        const float peak = *strongest;
        std::nth_element(d_powers.begin(), d_powers.begin() + d_period / 2, d_powers.end());

        // A gap may have swallowed this period's leakage, and a target mustn't take its place. The
        // level to beat sinks, in case the gain was lowered.
        if (peak <= d_threshold * d_powers[d_period / 2] || peak < holding * d_level) {
            d_level *= 0.9F;
            d_position += d_period;
            if (++d_searches == 16)
                d_logger->warn("no leakage stands out; check that the transmitter is on and has "
                               "this waveform and PRF, or lower threshold_db");
            return d_period;
        }
        // The leakage starts a period. How many were lost can't be seen, so assume the fewest.
        d_position = d_locks++ == 0 ? 0 : (d_position + lag + d_period - 1) / d_period * d_period;
        d_locked = d_tag_due = true;
        d_level = peak;
        d_searches = 0;
        return lag;
    }

    //! Lets the period at \p first pass if the next pulse is in its place, and otherwise gives up
    //! the lock. Returns how many samples to drop.
    int confirm(const void* input, int first)
    {
        const gr_complex* next = as_floats(input, first + d_period, d_replica.size());
        d_locked = compressed_power(next) >= holding * d_level;
        d_cleared = d_locked ? d_period : 0;
        d_position += d_period - d_cleared;
        return d_period - d_cleared;
    }

    void tag_time(int item)
    {
        const auto seconds = static_cast<long double>(d_position) / d_pulses.sample_rate;
        for (int port = 0; port < d_pulses.channels; ++port)
            add_item_tag(port, nitems_written(port) + item, rx_time::key(),
                         rx_time::write(seconds));
    }

    int advance(int noutput_items, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& output_items) override
    {
        const int items = *std::min_element(ninput_items.begin(), ninput_items.end());
        int taken = 0;
        int made = 0;
        while (made < noutput_items && items - taken >= (d_cleared > 0 ? 1 : d_reach)) {
            if (d_cleared == 0) {
                taken += d_locked ? confirm(input_items[0], taken)
                                  : search(as_floats(input_items[0], taken, d_reach));
                continue;
            }
            if (std::exchange(d_tag_due, false))
                tag_time(made);
            const int count = std::min({d_cleared, noutput_items - made, items - taken});
            copy_samples(input_items, taken, output_items, made, count, d_format.size());
            taken += count;
            made += count;
            d_cleared -= count;
            d_position += count;
        }
        consume_each(taken);
        return made;
    }

    layout d_pulses;
    std::vector<gr_complex> d_replica;
    int d_period;
    int d_reach; //!< a period and the next pulse
    radio_format d_format;
    float d_threshold;
    std::vector<gr_complex> d_floats;
    std::vector<float> d_powers;

    bool d_locked = false, d_tag_due = false;
    float d_level = 0;      //!< of the compressed leakage
    int64_t d_position = 0; //!< of the next input sample, from pulse 0
    int d_cleared = 0;      //!< samples that may pass
    int64_t d_searches = 0; //!< in vain, in a row
    std::atomic<uint64_t> d_locks{0};
};

} // namespace

leakage_lock::sptr leakage_lock::make(const layout& pulses, const waveform& pulse,
                                      const std::string& format, double threshold_db,
                                      double if_frequency, const placement& where)
{
    const double period = check_continuous(pulses).sample_rate / pulses.prf;
    require(pulses.round.empty(),
            "prf has {} values, but the leakage can be locked to only with one", pulses.entries());
    check_range("sample_rate / prf", period, 4, limits::cells);
    require(std::abs(period - std::round(period)) <= 1e-9 * period,
            "sample_rate / prf is {:.4f}, but must be whole, as the leakage doesn't tell how the "
            "transmitter rounds",
            period);
    require(pulse.duration() * pulses.prf <= 0.5,
            "the waveform's duration is {} s, but must be at most half the pulse period of {} s",
            pulse.duration(), 1 / pulses.prf);
    return gnuradio::make_block_sptr<leakage_lock_impl>(
        pulses, pulse.radio_samples(pulses.sample_rate, if_frequency),
        static_cast<int>(std::lround(period)), radio_format(format),
        check_range("threshold_db", threshold_db, 0, 100), where);
}

} // namespace gr::gpuradar
