// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "stages/framer/sample_format.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! Stored samples to the layout's type, times a gain for each channel.
struct convert_spec {
    layout output;
    sample_format format;
    size_t sample_stride; //!< bytes from one of a channel's samples to the next
    complex_taps gains;   //!< one for each channel

    bool keeps_integers() const
    {
        return output.type == sample_type::int16 || output.type == sample_type::complex_int16;
    }
};

namespace cpu {
std::unique_ptr<transform> make(host, const convert_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const convert_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
