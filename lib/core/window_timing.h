// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/pulse_clock.h"

#include <gnuradio/gpuradar/layout.h>

#include <algorithm>

namespace gr::gpuradar {

//! Where the receive windows lie in a gated or continuous stream, by sample index.
class window_timing
{
public:
    explicit window_timing(const layout& pulses)
        : d_length(pulses.samples_at(pulses.share.cpi_first)), d_rows(pulses.rows),
          d_windows(pulses.gated ? design::round_clock::gated(pulses)
                                 : design::round_clock::continuous(pulses, pulses.window_delay)),
          d_transmissions(pulses.gated ? d_windows : design::round_clock::continuous(pulses, 0))
    {
        for (int entry = 0; entry < pulses.entries(); ++entry)
            d_lengths.push_back(pulses.samples_at(entry));
    }

    //! Of the windows of the layout's own share of CPIs.
    int64_t length() const { return d_length; }
    int64_t length(uint64_t cpi) const { return d_lengths[cpi % d_lengths.size()]; }

    int64_t start(uint64_t cpi, int row) const
    {
        return static_cast<int64_t>(d_windows.start(cpi * d_rows + row));
    }

    //! One past the CPI's last sample.
    int64_t end(uint64_t cpi) const { return start(cpi, d_rows - 1) + length(cpi); }

    //! The first pulse whose window hasn't ended before \p sample.
    uint64_t first_unfinished(int64_t sample) const
    {
        if (d_lengths.size() == 1)
            return d_windows.first_pulse_from(std::max<int64_t>(sample - d_length + 1, 0));
        const uint64_t next = d_windows.first_pulse_from(std::max<int64_t>(sample, 0));
        const bool is_open =
            next > 0 &&
            static_cast<int64_t>(d_windows.start(next - 1)) + length((next - 1) / d_rows) > sample;
        return is_open ? next - 1 : next;
    }

    //! Whether a window of \p cpi has samples from \p begin to before \p end.
    bool overlaps(uint64_t cpi, int64_t begin, int64_t end) const
    {
        const uint64_t pulse = std::max(first_unfinished(begin), cpi * d_rows);
        return begin < end && pulse / d_rows == cpi &&
               static_cast<int64_t>(d_windows.start(pulse)) < end;
    }

    //! Of the samples before \p position, those after the last whole CPI and its pulse periods.
    int64_t left_over(int64_t position) const
    {
        const uint64_t whole = first_unfinished(position) / d_rows;
        const auto periods = static_cast<int64_t>(d_transmissions.start(whole * d_rows));
        return std::max<int64_t>(position - std::max(periods, whole > 0 ? end(whole - 1) : 0), 0);
    }

private:
    int64_t d_length;
    std::vector<int64_t> d_lengths;
    int d_rows;
    design::round_clock d_windows, d_transmissions;
};

} // namespace gr::gpuradar
