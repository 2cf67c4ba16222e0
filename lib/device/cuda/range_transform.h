// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/context.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine::cuda {

//! An FFT of each row by cuFFT: with a \c filter, pulse compression; with a \c window, FMCW's.
struct range_transform_spec {
    layout input;
    complex_taps filter;
    real_taps window;
    int output_cells;
    bool mirrored;
    int max_cpis;
};

std::unique_ptr<transform> make(const context& gpu, const range_transform_spec& spec);

} // namespace gr::gpuradar::engine::cuda
