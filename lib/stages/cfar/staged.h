// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"
#include "stages/cfar/spec.h"

namespace gr::gpuradar::engine {

//! The CPU's detector on the "cpu_staged" back end. Like a GPU's, it can search on MTD's behalf and
//! keep the results by slot, so that this is tested without a GPU.
std::unique_ptr<detector> make_staged(processor& where, const cfar_spec& spec);

} // namespace gr::gpuradar::engine
