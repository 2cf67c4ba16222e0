// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/prefs.h>

namespace gr::gpuradar::transport {

//! Whether blocks may do each other's work: in one kernel, or on one thread.
inline bool fusion_is_on() { return gr::prefs::singleton()->get_bool("gpuradar", "fusion", true); }

} // namespace gr::gpuradar::transport
