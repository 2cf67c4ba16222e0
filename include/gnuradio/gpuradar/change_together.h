// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <functional>

namespace gr::gpuradar {

/*!
 * \brief Makes one change of all the setters that \p setters calls, on any number of blocks.
 *
 * They all hold from the CPI that is returned. If one is refused, or \p at_cpi has gone by in any
 * of the blocks, none does. The blocks run on while the setters plan, and the CPI is chosen after
 * that, so the setters' own results mean nothing here.
 */
GPURADAR_API uint64_t change_together(const std::function<void()>& setters,
                                      int64_t at_cpi = next_cpi);

} // namespace gr::gpuradar
