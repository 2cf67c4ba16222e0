// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/packets.h"

#include <gnuradio/gpuradar/plot_export.h>
#include <gnuradio/gpuradar/report.h>

namespace gr::gpuradar::io {

struct asterix_radar {
    int sac;
    int sic;
    bool simulated;
    double start_time; //!< of time 0, in seconds since 1970 UTC
};

//! Plots that hold at \p time_s as CAT048 data blocks. Adds to \p totals what did and didn't fit.
packets cat048(const asterix_radar& radar, double time_s, const std::vector<const plot*>& plots,
               asterix_totals& totals);

} // namespace gr::gpuradar::io
