// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radio/radio_stream.h"

namespace gr::gpuradar {

//! Turns the times on a radio's clock into samples from pulse 0, at the radio's own rate.
class radio_clock
{
public:
    explicit radio_clock(layout pulses) : d_pulses(std::move(pulses)) {}

    //! With a negative \p start_time, pulse 0 is at the stream's first sample. \p rate holds until
    //! a tag gives one.
    void start(double start_time, double rate)
    {
        d_origin = start_time < 0 ? std::nullopt : std::optional<long double>(start_time);
        d_rate = rate;
        d_has_read = false;
    }

    double rate() const { return d_rate; }

    //! None while pulse 0's time is unknown, or if \p seconds is absurdly far from it.
    std::optional<int64_t> sample_at(long double seconds) const
    {
        const long double place = (seconds - d_origin.value_or(0)) * d_rate;
        if (d_origin && std::abs(place) < 0x1p62L)
            return std::llround(place);
        return std::nullopt;
    }

    //! The position of item \p first by its rx_time tag, in samples from pulse 0, fraction
    //! included; none without a tag. Shortens \p items to end before the next rx_time tag.
    std::optional<long double> read(const std::vector<gr::tag_t>& tags, uint64_t first, int& items)
    {
        std::optional<long double> seconds;
        for (const gr::tag_t& tag : tags) {
            if (tag.key == d_rate_key)
                d_rate = check_radio_rate(pmt::to_double(tag.value), d_pulses);
            else if (tag.key == rx_time::key() && tag.offset > first)
                items = std::min(items, static_cast<int>(tag.offset - first));
            else if (tag.key == rx_time::key())
                seconds = rx_time::read(tag.value);
        }
        if (!seconds)
            return std::nullopt;
        const long double origin =
            d_origin.value_or(*seconds - first / static_cast<long double>(d_rate));
        const long double place = (*seconds - origin) * d_rate;
        require(std::abs(place) < 0x1p62L,
                "an rx_time tag is {} s from the start time; set the radio's clock",
                static_cast<double>(*seconds - origin));
        // The radio rounds the start time to a tick, for the pulses as for the samples. So if the
        // stream starts on time, move the origin to put its first sample at a whole position.
        const bool lays_grid = !std::exchange(d_has_read, true) && place < 0.5;
        d_origin = origin + (lays_grid ? (place - std::round(place)) / d_rate : 0);
        return lays_grid ? std::round(place) : place;
    }

private:
    layout d_pulses;
    pmt::pmt_t d_rate_key = pmt::intern("rx_rate");
    double d_rate = 0.0;
    std::optional<long double> d_origin;
    bool d_has_read = false;
};

} // namespace gr::gpuradar
