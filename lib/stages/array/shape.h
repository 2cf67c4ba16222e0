// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/array_stage.h>

namespace gr::gpuradar {

//! The filters of rows that have also been convolved with \p taps.
range_filters filtered(range_filters filters, const complex_taps& taps);

} // namespace gr::gpuradar
