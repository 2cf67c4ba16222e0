// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <functional>

namespace gr::gpuradar {

/*!
 * \brief Calls \p setters, and makes every setter that it calls take effect at the same CPI.
 *
 * Returns that CPI. The setters may be those of any number of blocks. If one is refused, or
 * \p at_cpi has gone by in any of the blocks, nothing changes. The blocks run on while the setters
 * plan, and the CPI is chosen after that, so ignore the CPIs that the setters return.
 */
GPURADAR_API uint64_t change_together(const std::function<void()>& setters,
                                      int64_t at_cpi = next_cpi);

} // namespace gr::gpuradar
