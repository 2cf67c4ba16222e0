// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/cfar_window.h"

#include <gnuradio/gpuradar/antenna.h>

#include <optional>

// What CFAR's arguments mean on a map: its window, and the rows and cells that it searches.
namespace gr::gpuradar::cfar_choices {

//! A window's counts as they were given.
struct given_cells {
    std::optional<int> train_range, guard_range;
    int train_doppler, guard_doppler;

    //! The checked window that these give on \p map.
    design::cfar_window window_on(const layout& map, design::cfar_kind kind, double os_rank) const;
};

design::cfar_kind kind_of(const std::string& name);
bool is_exact(const std::string& multiplier);

//! The slowest Doppler bin of \p map that is searched, counted from zero.
int slowest_bin_of(const layout& map, double min_speed_mps);
bool is_searched(const layout& map, int row, int slowest);
//! Refuses zones that leave nothing to search.
void check_zones(const layout& map, const antenna& pointing, int slowest);

} // namespace gr::gpuradar::cfar_choices
