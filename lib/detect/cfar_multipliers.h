// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/cfar_window.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::design {

/*!
 * With p'[r][c] = p[r][c] / row_gain[r], a cell's noise estimate is row_gain[r] times the mean
 * (CA), the greater or smaller half's mean (GO, SO) or the ranked value (OS) of p' over its
 * training cells. Its threshold is multiplier[r · clippings + clipping] times that estimate.
 */
struct cfar_multipliers {
    int clippings;
    std::vector<float> multiplier;
    std::vector<float> row_gain; //!< each row's noise power, over the greatest
};

//! Every cell of \p map must have a training cell. \p exact allows for the correlation that the
//! map's filters give; otherwise cells count as independent. The result is the same on every call.
cfar_multipliers solve_cfar(const layout& map, const cfar_window& window, double pfa, bool exact);

} // namespace gr::gpuradar::design
