// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Makes whole maps of the parts that lanes have searched. Its inputs are those of the
//! nearest lane, then of the next, and so on.
class GPURADAR_API range_merger : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<range_merger>;

    static sptr make(const std::vector<layout>& inputs, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const std::vector<layout>& inputs);
};

} // namespace gr::gpuradar
