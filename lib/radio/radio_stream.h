// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/checks.h"
#include "core/clock.h"
#include "pipeline/arguments.h"

#include <gnuradio/gr_complex.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <optional>

namespace gr::gpuradar {

//! The two sample formats that radios stream.
struct radio_format {
    static constexpr float int16_full_scale = 32768;

    explicit radio_format(const std::string& name)
        : is_int16(check_choice("format", name, {"sc16", "fc32"}) == 0)
    {
    }

    size_t size() const { return is_int16 ? 2 * sizeof(int16_t) : sizeof(gr_complex); }
    gr::io_signature::sptr ports(int count) const
    {
        return gr::io_signature::make(count, count, static_cast<int>(size()));
    }

    bool is_int16;
};

inline const layout& check_continuous(const layout& pulses)
{
    check_input(pulses, {stream_kind::pulses}, {}, "pulses");
    require(!pulses.gated, "the layout's gated is true, but a radio's stream is continuous");
    return pulses;
}

//! A rate that is read back from a radio can differ in its eighth digit from the one asked for.
inline double check_radio_rate(double hertz, const layout& pulses)
{
    require(std::abs(hertz / pulses.sample_rate - 1) <= 1e-7,
            "the radio samples at {} Hz, but the radar's sample_rate is {} Hz; choose a rate that "
            "the radio has, for both",
            hertz, pulses.sample_rate);
    return hertz;
}

//! Turns "rx_time" tags into sample indices.
class stream_clock
{
public:
    //! The first tag counts from the stream's first sample.
    explicit stream_clock(double sample_rate) : d_sample_rate(sample_rate) {}

    //! The indices that \p tags give to item \p first. Cuts \p items short before any later tag.
    std::vector<int64_t> read(const std::vector<gr::tag_t>& tags, uint64_t first, int& items)
    {
        std::vector<int64_t> said;
        for (const gr::tag_t& tag : tags) {
            if (tag.offset > first) {
                items = std::min(items, static_cast<int>(tag.offset - first));
                continue;
            }
            if (!d_origin)
                d_origin =
                    rx_time::read(tag.value) - static_cast<long double>(first) / d_sample_rate;
            const long double seconds = rx_time::read(tag.value, *d_origin);
            require(std::abs(seconds * d_sample_rate) < 0x1p62L,
                    "an rx_time tag is {} s from the start time; set the radio's clock",
                    static_cast<double>(seconds));
            said.push_back(std::llround(seconds * d_sample_rate));
        }
        return said;
    }

private:
    double d_sample_rate;
    std::optional<long double> d_origin;
};

inline void copy_samples(const gr_vector_const_void_star& from, size_t first,
                         const gr_vector_void_star& to, size_t to_first, size_t count, size_t size)
{
    for (size_t port = 0; port < to.size(); ++port)
        std::copy_n(static_cast<const std::byte*>(from[port]) + first * size, count * size,
                    static_cast<std::byte*>(to[port]) + to_first * size);
}

} // namespace gr::gpuradar
