// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief A pulse canceller: z[n] = Σ taps[i]·x[n+i], over the whole overlaps within a CPI.
class GPURADAR_API mti : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<mti>;

    //! \param pulses of the binomial canceller: 3 gives 1, −2, 1
    //! \param taps in place of those, used as given
    static sptr make(const layout& input, int pulses = 3, const real_taps& taps = {},
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, int pulses, const real_taps& taps);
};

} // namespace gr::gpuradar
