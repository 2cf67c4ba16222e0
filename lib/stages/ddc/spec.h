// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "stages/ddc/oscillator.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! Mix, low-pass and decimate: output k is centred on input lead + k · decimation.
struct ddc_spec {
    layout input;
    int output_cells;
    int lead;
    int decimation;
    real_taps taps; //!< of odd length, with the gain that is wanted
    oscillator mixer;
};

namespace cpu {
std::unique_ptr<transform> make(host, const ddc_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const ddc_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
