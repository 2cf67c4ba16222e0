// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! y[k] = conj(FFT(window·x))[k], or [−k] if mirrored.
struct range_fft_spec {
    layout input;
    real_taps window;
    int output_cells;
    bool mirrored;
    int max_cpis;
};

namespace cpu {
std::unique_ptr<transform> make(host, const range_fft_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const range_fft_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
