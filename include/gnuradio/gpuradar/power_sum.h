// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief The mean power of several channels' maps, for one search. A CFAR behind it allows for the
//! averaging, which it takes to be of independent noise.
class GPURADAR_API power_sum : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<power_sum>;

    //! \param channels how many maps it gives. Map c is of the inputs c, c + channels, and so on
    static sptr make(const layout& input, int channels = 1, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, int channels);
};

} // namespace gr::gpuradar
