// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/targets/echo.h"

#include <gnuradio/gpuradar/report.h>

#include <map>

namespace gr::gpuradar::targets {

//! Where a turning antenna's targets were in its last two turns. How far an object has come since
//! then tells the fold of its rate, where the PRFs don't.
class last_turns
{
public:
    explicit last_turns(const settings& given)
        : d_turn_s(given.pointing.rpm() != 0 ? 60 / std::abs(given.pointing.rpm()) : 0.0),
          d_fastest(given.max_speed_mps)
    {
    }

    void add(const target_record& made)
    {
        if (d_turn_s == 0 || d_fastest == 0)
            return;
        d_ranges.erase(d_ranges.upper_bound(made.time_s + d_turn_s / 2),
                       d_ranges.end()); // a restart
        d_ranges.erase(d_ranges.begin(), d_ranges.lower_bound(made.time_s - 2.5 * d_turn_s));
        d_ranges.emplace(made.time_s, made.range_m);
    }

    //! The mean range rate since each earlier target that may be the object at \p range_m now.
    void rates_to(const echo& now, double range_m, std::vector<double>& rates) const
    {
        rates.clear();
        for (int turns = 1; turns <= 2 && !d_ranges.empty(); ++turns) {
            // The beam meets an object that has crossed it a little earlier or later.
            const double crossed =
                d_fastest * turns * d_turn_s / std::max(range_m, 1e-9) / (2 * M_PI);
            const double slack = (std::min(crossed, 0.05) + 0.005) * d_turn_s;
            const double then = now.time_s - turns * d_turn_s;
            const auto end = d_ranges.upper_bound(then + slack);
            for (auto each = d_ranges.lower_bound(then - slack); each != end; ++each) {
                const double seconds = now.time_s - each->first;
                const double rate = (range_m - each->second) / seconds;
                if (std::abs(rate) <= d_fastest && now.range_sigma_m / seconds < now.blind_mps / 8)
                    rates.push_back(rate);
            }
        }
    }

private:
    double d_turn_s, d_fastest;
    std::multimap<double, double> d_ranges; //!< by time
};

} // namespace gr::gpuradar::targets
