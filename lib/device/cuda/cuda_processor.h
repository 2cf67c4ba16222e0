// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

// All that the rest of the module sees of CUDA, besides the functions of placement.h.
namespace gr::gpuradar::engine::cuda {

std::shared_ptr<processor> make_processor(int device);

} // namespace gr::gpuradar::engine::cuda
