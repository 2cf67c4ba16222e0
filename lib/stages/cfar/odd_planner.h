// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_multipliers.h"
#include "detect/zones.h"
#include "stages/cfar/odd_cells.h"

namespace gr::gpuradar::engine {

bool has_odd_cells(const layout& map);

//! The windows and multipliers of \p map's odd cells. \p usual has those of the other cells, and
//! \p searched says which rows are searched.
odd_plan plan_odd_cells(const layout& map, const zone_map& zones, const design::cfar_window& window,
                        const design::cfar_multipliers& usual, const std::vector<bool>& searched,
                        double pfa, bool exact);

} // namespace gr::gpuradar::engine
