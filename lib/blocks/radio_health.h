// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radio_monitor.h>

#include <pmt/pmt.h>

#include <map>

namespace gr::gpuradar {

//! Counts a USRP Sink's message about its transmitter. Other messages are ignored.
void count_events(radio_totals& totals, const pmt::pmt_t& message);

//! Adds \p count samples of one channel to its level and its clipping.
void measure_level(radio_totals& totals, size_t channel, const int16_t* parts, size_t count);
void measure_level(radio_totals& totals, size_t channel, const float* parts, size_t count);

//! Each kind of trouble that \p totals show, in words that say what to change. Silence is judged
//! only if the receiver has \p listened for long enough.
std::map<std::string, std::string> troubles(const radio_totals& totals, bool listened);

} // namespace gr::gpuradar
