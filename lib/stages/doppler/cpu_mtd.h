// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/doppler/spec.h"

namespace gr::gpuradar::engine::cpu {

//! MTD on vectors of \p width floats, which must be at most vector_width().
std::unique_ptr<transform> make_mtd(const mtd_spec& spec, int width);

} // namespace gr::gpuradar::engine::cpu
