// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! Output c is the mean power of the inputs c + k·channels.
struct power_sum_spec {
    layout input;
    int channels;
};

namespace cpu {
std::unique_ptr<transform> make(host, const power_sum_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const power_sum_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
