// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/context.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine::cuda {

//! What FMCW's range FFT does around its transform. All of it is in device memory.
struct sweep_weights {
    const float2* weights = nullptr;
    const float2* means = nullptr; //!< to take out of each row, channel after channel; may be null
    float input_sign = 1.0F;       //!< of the imaginary parts
    float output_sign = 1.0F;
};

//! An FFT of each row by cuFFT: with a \c filter, pulse compression; otherwise FMCW's.
struct range_transform_spec {
    layout input;
    complex_taps filter;
    sweep_weights sweep;
    int output_cells;
    int max_cpis;
};

std::unique_ptr<transform> make(const context& gpu, const range_transform_spec& spec);

} // namespace gr::gpuradar::engine::cuda
