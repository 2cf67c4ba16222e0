// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/waveform.h>

// A pulse is sent at the rate before the DDC, and its replica is made at the rate after it. Both
// start at time 0, so the one with more samples has its middle later.
namespace gr::gpuradar::design {

//! The seconds by which the pulse lies behind its replica at \p replica_rate. That is
//! (decimation − 1)/2 input samples if it lasts whole output samples. A measured replica has none,
//! since it is the pulse as the DDC gives it.
double pulse_lag(const waveform& pulse, double replica_rate, int decimation);

//! \p filter, later by a fraction of a sample, at the same length and with unit energy.
complex_taps delayed(const complex_taps& filter, double samples);

} // namespace gr::gpuradar::design
