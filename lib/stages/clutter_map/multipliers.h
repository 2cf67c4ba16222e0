// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <vector>

namespace gr::gpuradar::design {

//! For a clutter map m ← (1−g)·m + g·p with g = max(weight, 1/k) at scan k from 1: element i is the
//! multiplier on m after i + 1 scans. The last one holds for all later scans. p is the mean of
//! \p scan_cpis independent powers, and a single one is tested.
std::vector<float> clutter_map_multipliers(double weight, double pfa, int scan_cpis = 1);

} // namespace gr::gpuradar::design
