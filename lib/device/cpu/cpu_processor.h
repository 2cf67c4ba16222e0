// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

namespace gr::gpuradar::engine::cpu {

//! Its work is done by the time that a call returns. If \p staged, it keeps samples in memory of
//! its own, as a GPU does, so that the rings and copies can be tested without one.
std::shared_ptr<processor> make_processor(bool staged);

} // namespace gr::gpuradar::engine::cpu
