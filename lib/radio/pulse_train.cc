// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/pulse_train.h>

#include "core/pulse_clock.h"
#include "pipeline/schedule.h"
#include "radio/radio_stream.h"
#include "transport/guarded_block.h"

#include <volk/volk.h>

namespace gr::gpuradar {

namespace {

// A radio's interpolating filters hold the end of a burst until more samples push it out.
constexpr size_t tail = 64;
// Samples from one burst to the next, in which the radio gets ready for its time.
constexpr size_t rest = 16;

bool is_bursts(const std::string& mode)
{
    return check_choice("mode", mode, {"bursts", "continuous"}) == 0;
}

class pulse_train_impl : public pulse_train, public transport::guarded_block
{
public:
    pulse_train_impl(const layout& pulses, const waveform& pulse, bool bursts, double amplitude,
                     uint64_t cpis, radio_format format, const std::string& length_tag,
                     const placement& where)
        : gr::block("pulse_train", transport::no_ports(),
                    gr::io_signature::make(1, limits::channels, static_cast<int>(format.size()))),
          guarded_block(where), d_pulses(pulses),
          d_clock(design::round_clock::continuous(pulses, 0)), d_amplitude(amplitude),
          d_format(format), d_end_pulse(cpis * pulses.rows),
          d_length_key(length_tag.empty() ? nullptr : pmt::intern(length_tag)),
          d_waveforms(sequence_of(pulse)), d_wants_bursts(bursts),
          d_next_radio_rate(pulses.sample_rate)
    {
        message_port_register_in(pmt::mp("stop"));
        set_msg_handler(pmt::mp("stop"), [this](const pmt::pmt_t&) { finish(); });
    }

    layout output_layout() const override { return d_pulses; }

    void set_start_time(double seconds) override
    {
        d_next_start_time = check_range("start_time", seconds, 0, 1e10);
        d_starts_over = true;
    }

    uint64_t set_waveform(const waveform& pulse, int64_t at_cpi) override
    {
        return d_waveforms.change(at_cpi, [&](const auto&) { return sequence_of(pulse); });
    }

    void set_mode(const std::string& mode) override { d_wants_bursts = is_bursts(mode); }

    void set_radio_rate(double hertz) override
    {
        d_next_radio_rate = check_radio_rate(hertz, d_pulses);
    }

    void set_tuner(std::function<void(uint64_t, double)> tune) override
    {
        d_tune = std::move(tune);
    }

    size_t burst_length() const override { return d_wants_bursts ? d_waveforms.latest().burst : 0; }

private:
    using samples = std::vector<std::byte>;

    //! What the pulses take in turn, and what holds for all of it.
    struct sequence {
        std::vector<samples> entries;
        bool by_pulse;
        size_t burst; //!< the samples in the longest, or 0 if a period has no room for its own
    };

    sequence sequence_of(const waveform& pulse) const
    {
        pulse.check_turns(d_pulses);
        for (int entry = 0; entry < d_pulses.entries(); ++entry)
            require(pulse.entry(entry).duration() * d_pulses.sample_rate < period_of(entry) + 0.5,
                    "the waveform's duration is {} s, but must fit the pulse period of {} s",
                    pulse.entry(entry).duration(), 1 / d_pulses.prf_at(entry));
        sequence made{{}, pulse.changes_by_pulse(), 0};
        for (int entry = 0; entry < pulse.entries(); ++entry) {
            made.entries.push_back(bytes_of(pulse.entry(entry)));
            made.burst = std::max(made.burst, burst_of(made.entries.back()));
        }
        for (int entry = 0; entry < d_pulses.entries(); ++entry)
            if (burst_of(made.entries[entry % made.entries.size()]) + rest > period_of(entry))
                made.burst = 0;
        return made;
    }

    uint64_t period_of(int entry) const
    {
        return static_cast<uint64_t>(d_pulses.sample_rate / d_pulses.prf_at(entry) + 1e-6);
    }

    size_t burst_of(const samples& pulse) const { return pulse.size() / d_format.size() + tail; }

    //! Of the pulse that is being sent.
    const samples& sounding() const
    {
        const sequence& now = d_waveforms.current();
        return now.entries[(now.by_pulse ? d_pulse : d_pulse / d_pulses.rows) % now.entries.size()];
    }

    samples bytes_of(const waveform& pulse) const
    {
        const complex_taps replica = pulse.radio_samples(d_pulses.sample_rate);
        double peak = 0;
        for (const auto& sample : replica)
            peak = std::max(peak, std::abs(sample));
        std::vector<gr_complex> scaled;
        for (const auto& sample : replica)
            scaled.emplace_back(sample * (d_amplitude / peak));

        std::vector<std::byte> bytes(scaled.size() * d_format.size());
        if (d_format.is_int16)
            volk_32f_s32f_convert_16i(reinterpret_cast<int16_t*>(bytes.data()),
                                      reinterpret_cast<const float*>(scaled.data()),
                                      radio_format::int16_full_scale, 2 * scaled.size());
        else
            std::copy_n(reinterpret_cast<const std::byte*>(scaled.data()), bytes.size(),
                        bytes.data());
        return bytes;
    }

    void begin_run() override
    {
        // The receiver's "stop" for the last run may have come after this block had ended.
        while (delete_head_nowait(pmt::mp("stop"))) {
        }
        d_start_time = d_next_start_time;
        d_radio_rate = d_next_radio_rate;
        d_bursts = d_wants_bursts;
        const uint64_t rows = d_pulses.rows;
        d_pulse = (d_pulse + (d_sent > 0 ? 1 : 0) + rows - 1) / rows * rows;
        if (d_starts_over.exchange(false) || has_ended())
            d_pulse = 0;
        d_first_pulse = d_pulse;
        d_sent = 0;
    }

    //! The samples that are sent for this pulse.
    size_t length() const
    {
        if (d_bursts)
            return burst_of(sounding());
        const size_t period = d_clock.start(d_pulse + 1) - d_clock.start(d_pulse);
        return d_pulse + 1 == d_end_pulse ? period + tail : period;
    }

    long double time_of_pulse() const
    {
        return d_start_time + static_cast<long double>(d_clock.start(d_pulse)) / d_radio_rate;
    }

    void begin_cpi()
    {
        d_waveforms.begin({d_pulse / d_pulses.rows, 1, 1});
        if (d_tune)
            d_tune(d_pulse / d_pulses.rows, static_cast<double>(time_of_pulse()));
        if (d_bursts && d_waveforms.current().burst == 0) {
            d_bursts = false;
            d_first_pulse = d_pulse;
        }
    }

    void tag_start(uint64_t item)
    {
        if (d_bursts || d_pulse == d_first_pulse) {
            const uint64_t whole_train =
                d_end_pulse > 0 ? d_clock.start(d_end_pulse) - d_clock.start(d_pulse) + tail
                                : INT64_MAX;
            const auto burst = static_cast<long>(d_bursts ? length() : whole_train);
            add_item_tag(0, item, d_length_key ? d_length_key : d_start_key,
                         d_length_key ? pmt::from_long(burst) : pmt::PMT_T);
        }
        if (d_bursts || d_pulse % d_pulses.rows == 0)
            add_item_tag(0, item, d_time_key, rx_time::write(time_of_pulse()));
    }

    //! The next \p count samples of the pulse and of the silence after it.
    void write(std::byte* to, size_t count) const
    {
        const samples& pulse = sounding();
        const size_t first = std::min(d_sent * d_format.size(), pulse.size());
        const size_t bytes = count * d_format.size();
        const size_t sound = std::min(bytes, pulse.size() - first);
        std::fill_n(std::copy_n(pulse.data() + first, sound, to), bytes - sound, std::byte{});
    }

    bool has_ended() const { return d_end_pulse > 0 && d_pulse == d_end_pulse; }

    int advance(int noutput_items, const gr_vector_int& /*ninput_items*/,
                const gr_vector_const_void_star& /*input_items*/,
                const gr_vector_void_star& output_items) override
    {
        const auto room = static_cast<size_t>(noutput_items);
        size_t made = 0;
        while (made < room && !has_ended()) {
            if (d_sent == 0) {
                // A radio's queue of commands may block, so the CPI before must be on its way.
                if (d_tune && made > 0 && d_pulse % d_pulses.rows == 0)
                    break;
                if (d_pulse % d_pulses.rows == 0)
                    begin_cpi();
                tag_start(nitems_written(0) + made);
            }
            const size_t count = std::min(room - made, length() - d_sent);
            write(static_cast<std::byte*>(output_items[0]) + made * d_format.size(), count);
            made += count;
            d_sent += count;
            if (d_sent < length())
                break;
            ++d_pulse;
            d_sent = 0;
            if (!d_length_key && (d_bursts || has_ended()))
                add_item_tag(0, nitems_written(0) + made - 1, d_end_key, pmt::PMT_T);
        }
        for (size_t port = 1; port < output_items.size(); ++port)
            std::fill_n(static_cast<std::byte*>(output_items[port]), made * d_format.size(),
                        std::byte{});
        return made > 0 ? static_cast<int>(made) : WORK_DONE;
    }

    layout d_pulses;
    design::round_clock d_clock;
    double d_amplitude;
    radio_format d_format;
    uint64_t d_end_pulse; //!< 0 for no end
    pmt::pmt_t d_length_key;
    pmt::pmt_t d_time_key = pmt::intern("tx_time");
    pmt::pmt_t d_start_key = pmt::intern("tx_sob");
    pmt::pmt_t d_end_key = pmt::intern("tx_eob");
    schedule<sequence> d_waveforms;
    std::function<void(uint64_t, double)> d_tune;

    std::atomic<bool> d_wants_bursts;
    std::atomic<double> d_next_radio_rate, d_next_start_time{0.0};
    std::atomic<bool> d_starts_over{true};
    double d_radio_rate = 0.0, d_start_time = 0.0;
    bool d_bursts = false;
    uint64_t d_first_pulse = 0; //!< of a continuous train
    uint64_t d_pulse = 0;
    size_t d_sent = 0; //!< samples of that pulse
};

} // namespace

pulse_train::sptr pulse_train::make(const layout& pulses, const waveform& pulse,
                                    const std::string& mode, double start_time, double amplitude,
                                    uint64_t cpis, const std::string& format,
                                    const std::string& length_tag, const placement& where)
{
    check_input(pulses, {stream_kind::pulses}, {}, "pulses");
    const bool bursts = is_bursts(mode);
    check_range("amplitude", amplitude, 1e-4, 1);
    const double cpi_samples = pulses.time_s(pulses.entries()) * pulses.sample_rate;
    check_range("cpis", cpis, 0, static_cast<uint64_t>(0x1p61 / cpi_samples));
    auto train = gnuradio::make_block_sptr<pulse_train_impl>(
        pulses, pulse, bursts, amplitude, cpis, radio_format(format), length_tag, where);
    train->set_start_time(start_time);
    return train;
}

} // namespace gr::gpuradar
