// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/pulse_framer.h>
#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Puts the CPIs of lanes back in order. Its inputs are those of lane 0, then of lane 1 and
//! so on, and may be samples or reports. It also merges the reports of several PRFs, each of which
//! is a lane here.
class GPURADAR_API cpi_merger : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<cpi_merger>;

    //! \param framers each lane's, if the source can have gaps. Without them a lane that loses many
    //!        CPIs in a row, while another loses none, can't be told from a slow one. If
    //!        the inputs are merged streams themselves, give all of their framers, by first CPI
    //! \param unbroken end the stream at the first CPI that an ended lane has neither given nor
    //!        dropped, instead of going on with the other lanes' later CPIs. Use it if the output
    //!        is later joined to another stream. It needs \p framers
    static sptr make(const std::vector<layout>& inputs,
                     const std::vector<pulse_framer::sptr>& framers = {}, bool unbroken = false,
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const std::vector<layout>& inputs,
                        const std::vector<pulse_framer::sptr>& framers, bool unbroken);
};

} // namespace gr::gpuradar
