// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! y[k] = Σ x[k+m]·conj(filter[m]).
struct compression_spec {
    layout input;
    complex_taps filter;
    int output_cells;
    bool allow_fused;
    int max_cpis;
};

//! The same for partial echoes too. The input's samples from \c first to \c end go into a row of
//! zeros, \c lead further on. That is compressed, and each cell multiplied by its gain.
struct partial_spec {
    compression_spec padded;
    int lead;
    int first;
    int end;
    std::vector<float> gains;
};

namespace cpu {
std::unique_ptr<transform> make(host, const compression_spec& spec);
std::unique_ptr<transform> make(host, const partial_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const compression_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const partial_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
