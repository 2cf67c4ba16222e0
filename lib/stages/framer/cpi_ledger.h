// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/pulse_framer.h>

#include <algorithm>
#include <deque>

namespace gr::gpuradar {

//! Which of its lane's CPIs a framer has passed on in this run, and which it has dropped.
class cpi_ledger
{
public:
    explicit cpi_ledger(const lane_share& share) : d_first(share.cpi_first), d_step(share.cpi_step)
    {
    }

    framer_totals totals;

    //! The CPI that is being gathered.
    uint64_t next() const { return d_next; }
    //! This lane's CPIs from next() to before \p cpi.
    uint64_t count_until(uint64_t cpi) const
    {
        return (own_from(std::max(cpi, d_next)) - d_next) / d_step;
    }

    void start_at(uint64_t cpi)
    {
        d_next = own_from(cpi);
        totals.cpis_before = totals.cpis + totals.cpis_dropped;
    }

    void pass(uint64_t count)
    {
        totals.cpis += count;
        extend(d_passed, count);
    }

    void drop(uint64_t count)
    {
        totals.cpis_dropped += count;
        extend(d_dropped, count);
    }

    bool has_dropped(uint64_t cpi) const
    {
        return std::any_of(d_dropped.begin(), d_dropped.end(),
                           [&](const run& each) { return cpi >= each.begin && cpi < each.end; });
    }

    //! The totals, if those that were passed on from \p cpi on got lost further down.
    framer_totals losing_from(uint64_t cpi) const
    {
        framer_totals left = totals;
        for (auto each = d_passed.rbegin(); each != d_passed.rend() && each->end > cpi; ++each) {
            const uint64_t lost = (each->end - own_from(std::max(each->begin, cpi))) / d_step;
            left.cpis -= lost;
            left.cpis_dropped += lost;
        }
        return left;
    }

    void forget_run()
    {
        d_passed.clear();
        d_dropped.clear();
    }

private:
    struct run {
        uint64_t begin, end;
    };

    uint64_t own_from(uint64_t cpi) const
    {
        return cpi + (d_first + d_step - cpi % d_step) % d_step;
    }

    void extend(std::deque<run>& runs, uint64_t count)
    {
        constexpr size_t remembered = 4096; // more CPIs than a chain's rings hold
        if (count == 0)
            return;
        // CPIs lost in a row stay one run, or a merger could wait for one that was forgotten.
        if (runs.empty() || runs.back().end != d_next)
            runs.push_back({d_next, d_next});
        runs.back().end = d_next += count * d_step;
        if (runs.size() > remembered)
            runs.pop_front();
    }

    uint64_t d_first, d_step;
    uint64_t d_next = 0;
    std::deque<run> d_passed, d_dropped;
};

} // namespace gr::gpuradar
