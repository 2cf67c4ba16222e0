// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radio/radio_stream.h"

#include <gnuradio/gpuradar/radio_monitor.h>

#include <map>

namespace gr::gpuradar {

//! Adds \p items samples, the first at \p position, to each channel's level and clipping. Only the
//! windows count: leakage may well saturate a receiver between them.
void measure_windows(radio_totals& totals, const layout& pulses, radio_format format,
                     const gr_vector_const_void_star& inputs, int64_t position, int items);

//! Each kind of trouble that \p totals show, in words that say what to change. Silence is judged
//! only if the receiver has \p listened for long enough.
std::map<std::string, std::string> troubles(const radio_totals& totals, bool listened);

} // namespace gr::gpuradar
