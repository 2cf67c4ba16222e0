// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/range_fft/spec.h"

namespace gr::gpuradar::engine::cpu {

//! For sweeps of any type but real integers, whose length column_fft takes, with vectors of \p
//! width floats.
std::unique_ptr<transform> make_by_columns(const range_fft_spec& spec, int width);

} // namespace gr::gpuradar::engine::cpu
