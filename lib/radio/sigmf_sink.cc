// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuradar/sigmf_sink.h>

#include "core/checks.h"
#include "io/file.h"
#include "radio/port_times.h"
#include "radio/radio_stream.h"
#include "transport/guarded_block.h"

#include <fmt/chrono.h>

#include <atomic>
#include <cstring>

namespace gr::gpuradar {

namespace {

constexpr int chunk_bytes = 1 << 20;
constexpr std::string_view closing = "\n  ]\n}\n";

std::string utc_now()
{
    using namespace std::chrono;
    const int64_t now = duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
    return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(std::time_t{now / 1000000}), now % 1000000);
}

template <size_t Size>
void interleave(const gr_vector_const_void_star& channels, size_t count, char* to)
{
    const size_t step = Size * channels.size();
    for (size_t channel = 0; channel < channels.size(); ++channel) {
        const auto* from = static_cast<const char*>(channels[channel]);
        for (size_t i = 0; i < count; ++i)
            std::memcpy(to + i * step + channel * Size, from + i * Size, Size);
    }
}

class sigmf_sink_impl : public sigmf_sink, public transport::guarded_block
{
public:
    sigmf_sink_impl(const layout& pulses, const std::string& path, radio_format format,
                    const placement& where)
        : gr::block("sigmf_sink", format.ports(pulses.channels), transport::no_ports()),
          guarded_block(where), d_pulses(pulses), d_format(format),
          d_step(static_cast<int>(format.size()) * pulses.channels), d_clock(pulses.sample_rate),
          d_data(path + ".sigmf-data", io::file::mode::write),
          d_meta(path + ".sigmf-meta", io::file::mode::write), d_chunk(chunk_bytes)
    {
        add_metadata(fmt::format(R"({{
  "global": {{
    "core:datatype": "{}",
    "core:version": "1.2.5",
    "core:sample_rate": {},
    "core:num_channels": {},
    "core:recorder": "gr-gpuradar",
    "core:extensions": [{{"name": "gpuradar", "version": "1.0.0", "optional": true}}]
  }},
  "annotations": [],
  "captures": [)",
                                 format.is_int16 ? "ci16_le" : "cf32_le", pulses.sample_rate,
                                 pulses.channels));
    }

    layout output_layout() const override { return d_pulses; }

    void set_tuned_frequency(double hertz) override { d_tuned = check_finite("hertz", hertz); }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        std::fill(required.begin(), required.end(), 1);
    }

private:
    void begin_run() override { d_ports.forget(); }

    //! Appends \p text to the metadata. The captures come last in it, so one write both adds a
    //! capture and closes the JSON again.
    void add_metadata(const std::string& text)
    {
        // Spaces take the room first, so that a full disk leaves the document as it was.
        d_meta.append(std::string(text.size() + (d_meta_end == 0 ? closing.size() : 0), ' '));
        d_meta.overwrite(d_meta_end, text + std::string(closing));
        d_meta_end += text.size();
    }

    void add_capture(int64_t index)
    {
        require(index >= d_position.value_or(0),
                "rx_time went back, which SigMF can't record; set the radio's time before "
                "streaming starts");
        std::string more;
        // One frequency would be wrong for CPIs that take carriers in turn.
        const bool hops = !d_pulses.round.empty() && d_pulses.round[0].carrier > 0;
        if (const double tuned = d_tuned; tuned != 0 && !hops)
            more += fmt::format(R"(, "core:frequency": {})", tuned);
        if (d_pulses.carrier_frequency > 0 && !hops)
            more +=
                fmt::format(R"(, "gpuradar:carrier_frequency": {})", d_pulses.carrier_frequency);
        if (!d_position)
            more += fmt::format(R"(, "core:datetime": "{}")", utc_now());
        add_metadata(
            fmt::format("{}\n    {{\"core:sample_start\": {}, \"core:global_index\": {}{}}}",
                        d_position ? "," : "", d_stored, index, more));
        d_position = index;
    }

    int advance(int /*noutput_items*/, const gr_vector_int& ninput_items,
                const gr_vector_const_void_star& input_items,
                const gr_vector_void_star& /*output_items*/) override
    {
        int items = std::min(*std::min_element(ninput_items.begin(), ninput_items.end()),
                             chunk_bytes / d_step);
        if (!d_position)
            add_capture(0);
        d_ports.check(*this, d_pulses.channels, items);
        get_tags_in_window(d_tags, 0, 0, items, rx_time::key());
        for (const int64_t said : d_clock.read(d_tags, nitems_read(0), items))
            if (said != *d_position)
                add_capture(said);

        (d_format.is_int16 ? interleave<4> : interleave<8>)(input_items, items, d_chunk.data());
        d_data.append({d_chunk.data(), static_cast<size_t>(items) * d_step});
        d_stored += items;
        *d_position += items;
        consume_each(items);
        return 0;
    }

    layout d_pulses;
    std::atomic<double> d_tuned{d_pulses.carrier_frequency};
    radio_format d_format;
    int d_step; //!< bytes in a sample of every channel
    stream_clock d_clock;
    port_times d_ports{d_pulses.sample_rate};
    io::file d_data, d_meta;
    std::vector<char> d_chunk;
    std::vector<gr::tag_t> d_tags;
    uint64_t d_meta_end = 0; //!< where the closing starts
    uint64_t d_stored = 0;
    std::optional<int64_t> d_position; //!< of the next sample, gaps included
};

} // namespace

sigmf_sink::sptr sigmf_sink::make(const layout& pulses, const std::string& path,
                                  const std::string& format, const placement& where)
{
    check_input(pulses, {stream_kind::pulses}, {}, "pulses");
    require(!path.empty(), "path is empty, but must name the recording");
    return gnuradio::make_block_sptr<sigmf_sink_impl>(pulses, path, radio_format(format), where);
}

} // namespace gr::gpuradar
