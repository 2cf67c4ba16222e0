// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/tags.h>

#include <chrono>
#include <cmath>

namespace gr::gpuradar {

//! Seconds on the monotonic clock, which is also Python's time.monotonic().
inline double monotonic_seconds()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

//! UHD's tag of a sample's time: whole seconds and a fraction.
struct rx_time {
    static const pmt::pmt_t& key()
    {
        static const pmt::pmt_t name = pmt::intern("rx_time");
        return name;
    }

    static pmt::pmt_t write(long double seconds)
    {
        const long double whole = std::floor(seconds);
        return pmt::make_tuple(pmt::from_uint64(static_cast<uint64_t>(whole)),
                               pmt::from_double(static_cast<double>(seconds - whole)));
    }

    //! The tag's time after \p origin. A double would be too coarse for seconds since 1970.
    static long double read(const pmt::pmt_t& value, long double origin = 0)
    {
        return (pmt::to_uint64(pmt::tuple_ref(value, 0)) - origin) +
               pmt::to_double(pmt::tuple_ref(value, 1));
    }
};

} // namespace gr::gpuradar
