// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>
#include <gnuradio/gpuradar/report.h>

namespace gr::gpuradar::plots {

//! Picks one plot for each target from those of all channels or beams: the strongest.
class distinct_targets
{
public:
    explicit distinct_targets(const layout& plots);

    //! In report order. Valid until the next call.
    const std::vector<const plot*>& of(const report_header& report);

private:
    bool resolved_in_angle(const plot& weaker, const plot& stronger) const;
    void drop_copies_of(size_t kept);
    //! Calls visit(index) for the plots in the resolution cell of \p centre, its own among them.
    template <typename Visit>
    void around(const plot& centre, Visit visit) const;

    double d_range_m, d_doppler_hz = 0.0; // the resolution
    double d_prf = 0.0;
    layout d_plots;
    std::vector<double> d_beams_deg;
    std::vector<const plot*> d_by_range, d_kept;
    std::vector<bool> d_settled;
};

} // namespace gr::gpuradar::plots
