// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! Samples of one channel, since the block was made.
struct blanker_totals {
    uint64_t samples = 0; //!< that were judged
    uint64_t blanked = 0;
};

//! \brief Takes other radars' pulses and sweeps out of receive windows, ahead of compression. What
//! repeats from pulse to pulse is spared. A hole is filled with what the pulses around it predict,
//! in the same way on all channels.
class GPURADAR_API blanker : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<blanker>;

    //! \param threshold_db over the usual level at that place in the window
    static sptr make(const layout& input, double threshold_db = 10.0, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double threshold_db);

    //! Of the CPIs that its processor has finished.
    virtual blanker_totals totals() const = 0;
    //! Leaves the CPIs before \p cpi out of the totals, if they are still to come.
    virtual void count_from(uint64_t cpi) = 0;
};

} // namespace gr::gpuradar
