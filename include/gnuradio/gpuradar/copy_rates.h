// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/placement.h>

namespace gr::gpuradar {

//! How fast memory is copied, in bytes a second: the ceilings on a chain's speed.
struct copy_rates {
    double within; //!< the lane's memory, counting bytes read and bytes written
    double upload; //!< from pinned host memory
    double download;
};

//! Times copies of \p bytes, which should be well over the size of any cache.
GPURADAR_API copy_rates measure_copy_rates(size_t bytes, const placement& where = {});

} // namespace gr::gpuradar
