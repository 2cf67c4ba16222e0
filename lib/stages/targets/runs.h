// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/targets/echo.h"

namespace gr::gpuradar::targets {

//! The angles that some echoes span.
struct extent {
    double azimuth_deg = NAN, elevation_deg = NAN; //!< the middles
    double half_azimuth_deg = 0.0, half_elevation_deg = 0.0;

    void add(const echo& one);
    double degrees_from(const extent& other) const; //!< 0 if they overlap
};

//! The echoes that one line of Doppler gives at one range and PRF, as the beam passes over it.
struct run {
    int entry; //!< which PRF
    std::vector<echo> echoes;
    //! The weighted mean of their times, ranges and rates. The rest is the strongest one's.
    echo mean;
    extent angles;
    double weight = 0.0, rate_weight = 0.0;
    double energy = 0.0;   //!< the sum of the SNRs
    double closes_s = 0.0; //!< after then the beam has left it; negative once it is full
    bool used = false;

    void add(const echo& one);
};

//! Links each CPI's echoes to those of the CPIs before it.
class run_builder
{
public:
    run_builder(const layout& plots, const settings& given, double measuring_width_deg);

    //! By PRF, and then by range.
    std::vector<std::vector<run>>& runs() { return d_runs; }
    const std::vector<std::vector<run>>& runs() const { return d_runs; }

    void add(uint64_t cpi, const std::vector<echo>& echoes);
    void drop_used();

    //! Whether two runs lie so close in angle that one object may have given both.
    bool together(const run& a, const run& b) const;
    //! The longest that a run may wait for others, which clutter all round the radar would exceed.
    double longest_s() const { return d_longest_s; }
    //! The most time that can lie between two runs.
    double span_s() const { return d_span_s; }

private:
    double reach_deg(bool measured) const { return measured ? d_measured_deg : d_reach_deg; }
    double misfit(const run& open, const echo& next) const;
    double closing_time(uint64_t cpi);

    layout d_plots;
    settings d_given;
    double d_reach_deg;    //!< between the pointings of echoes that are linked
    double d_measured_deg; //!< and between measured azimuths
    double d_gap_s = 0.0, d_longest_s = INFINITY, d_span_s;
    std::vector<int> d_last_near; //!< by listed position: the last one near it, or −1 until needed
    std::vector<std::vector<run>> d_runs;
};

} // namespace gr::gpuradar::targets
