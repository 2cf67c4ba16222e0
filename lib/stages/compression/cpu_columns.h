// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/compression/spec.h"

namespace gr::gpuradar::engine::cpu {

//! Compression of \p width rows at a time, by overlap-save with FFTs of \p length. The width must
//! be at most vector_width().
std::unique_ptr<transform> make_by_columns(const compression_spec& spec, int length, int width);

} // namespace gr::gpuradar::engine::cpu
