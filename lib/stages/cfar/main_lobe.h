// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::design {

//! The cells on either side of its peak that a compressed pulse's main lobe fills, down to −20 dB.
//! It is 0 without pulse compression.
int main_lobe_cells(const range_filters& filters);

} // namespace gr::gpuradar::design
