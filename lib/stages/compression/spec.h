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

namespace cpu {
std::unique_ptr<transform> make(host, const compression_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const compression_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
