// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! With z = weights·x, or weights·conj(x): y = FFT(z), or conj(FFT(z)). A sweep's direction and
//! dechirping each come down to those choices.
struct range_fft_spec {
    layout input;
    complex_taps weights;
    bool conjugates_input;
    bool conjugates_output;
    bool remove_mean; //!< of x
    int output_cells;
    int max_cpis;
};

namespace cpu {
std::unique_ptr<transform> make(host, const range_fft_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const range_fft_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
