// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief The mean power of each group of maps, for targets that are too weak for one CPI.
 *
 * Groups are counted from CPI 0, and a mean has the index of its group's first. A CFAR behind the
 * block allows for the averaging. A group that lacks CPIs is the mean of the others, and its tag
 * tells the CFAR so.
 */
class GPURADAR_API integration : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<integration>;

    //! \param input every map of one PRF. Only its searched channels are added
    //! \param cpis in a group
    static sptr make(const layout& input, int cpis, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, int cpis);
};

} // namespace gr::gpuradar
