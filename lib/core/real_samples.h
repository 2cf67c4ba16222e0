// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar {

inline bool is_real(const layout& pulses)
{
    return pulses.type == sample_type::float32 || pulses.type == sample_type::int16;
}

} // namespace gr::gpuradar
