// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Makes one report of several on the same CPI: a CFAR's and a clutter map's, or those of
//! lanes that share the range. Where both detectors found a cell, the clutter map's record stays.
class GPURADAR_API report_joiner : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<report_joiner>;

    static sptr make(const std::vector<layout>& inputs, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const std::vector<layout>& inputs);
};

} // namespace gr::gpuradar
