// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::design {

//! The DDC's default low-pass, of odd length and unit gain. It passes ±bandwidth/2, and stops by
//! more than 70 dB all that decimation folds there and, with \p real_input, the image. A
//! \p bandwidth of 0 takes 0.8 of the most that the rates leave room for.
real_taps ddc_low_pass(double sample_rate, double if_frequency, int decimation, double bandwidth,
                       bool real_input);

//! A low-pass that, once it is moved by half of \p span, passes FMCW beats from 0 to \p span.
struct beat_filter {
    real_taps taps;
    double span; //!< Hz; negative for a down-chirp
};

//! The DDC's default for beats that lie above the IF if \p rising, and otherwise below. The span
//! ends at \p bandwidth unless that is 0, at the mirror of real samples, or where the filter must
//! begin to fall. Aliases of more than −70 dB, and images, land beyond it. \p window_s is
//! the length of the windows that are filtered, and infinite for a stream.
beat_filter ddc_beat_filter(double sample_rate, double if_frequency, int decimation,
                            double bandwidth, bool real_input, bool rising, double window_s);

} // namespace gr::gpuradar::design
