// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/api.h>

#include <string>
#include <vector>

namespace gr::gpuradar {

/*!
 * \brief Returns and forgets the errors that have stopped blocks, oldest first.
 *
 * An exception in a block would hang its flowgraph. So a block that fails records the error and
 * ends its stream, and the flowgraph finishes as if its input had. Call this afterwards. Python
 * exits with status 1 if faults are left that nobody took.
 */
GPURADAR_API std::vector<std::string> take_faults();

} // namespace gr::gpuradar
