// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/cell.h"

namespace gr::gpuradar::engine {

cfar_tables::cfar_tables(const cfar_spec& spec) : row_gain(spec.multipliers.row_gain)
{
    const design::cfar_window& window = spec.window;
    const auto inverse = [](int cells) {
        return cells > 0 ? 1.0F / static_cast<float>(cells) : 0.0F;
    };
    const int count = spec.multipliers.clippings;
    for (int i = 0; i < count; ++i) {
        const int near = window.side_cells(i);
        const int far = window.side_cells(count - 1 - i);
        const int all = near + far + window.own_range_cells();
        const bool whole = window.kind == design::cfar_kind::ca;
        clippings.push_back({inverse(whole ? all : near), inverse(whole ? all : far), all,
                             design::os_rank(window, all)});
    }
    // Within one row the gain cancels, and the fast paths leave it out.
    if (window.doppler_reach() == 0)
        std::fill(row_gain.begin(), row_gain.end(), 1.0F);
    for (const float gain : row_gain)
        inverse_gain.push_back(1.0F / gain);
}

} // namespace gr::gpuradar::engine
