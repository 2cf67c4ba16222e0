// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/asterix_items.h"

#include <gnuradio/gpuradar/report.h>

// Each function appends records to data blocks, and adds to the totals what did and didn't fit.
namespace gr::gpuradar::io {

//! A target report. A plot is a target that is never unfolded.
void add_cat048(packets& blocks, const asterix_radar& radar, const target_record& found,
                asterix_totals& totals);

//! The north markers and sector crossings of a turning antenna, from \p begin_s to before \p end_s.
void add_cat034(packets& blocks, const asterix_radar& radar, const antenna& turning, double begin_s,
                double end_s);

//! A track, which has a latitude and a longitude if the radar has a \p site.
void add_cat062(packets& blocks, const asterix_radar& radar, const std::optional<site>& site,
                const track_record& followed, bool is_new, asterix_totals& totals);

} // namespace gr::gpuradar::io
