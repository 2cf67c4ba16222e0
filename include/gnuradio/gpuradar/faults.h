// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/api.h>

#include <gnuradio/runtime_types.h>

#include <string>
#include <vector>

namespace gr::gpuradar {

/*!
 * \brief Returns and forgets the errors that have stopped blocks, oldest first.
 *
 * An exception in a block would hang its flowgraph. So a block that fails records the error and
 * ends its stream, and the flowgraph finishes as if its input had. Call this afterwards. Python
 * exits with status 1 if faults are left that nobody took.
 *
 * \param graph takes only the faults of this flowgraph's blocks. Without one, it takes those of
 * every flowgraph that isn't reserved.
 */
GPURADAR_API std::vector<std::string> take_faults(const gr::hier_block2_sptr& graph = nullptr);

//! Keeps the faults of the blocks that \p graph has now for the next take_faults(graph), whatever
//! other threads take meanwhile.
GPURADAR_API void reserve_faults(const gr::hier_block2_sptr& graph);

//! Records a fault of any block. The block must then end its stream itself.
GPURADAR_API void record_fault(const gr::basic_block& block, const std::string& message);

} // namespace gr::gpuradar
