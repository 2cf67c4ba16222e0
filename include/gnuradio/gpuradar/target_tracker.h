// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>
#include <gnuradio/gpuradar/tracker.h>

namespace gr::gpuradar {

/*!
 * \brief A tracker as a block: it takes targets, and reports the tracks at the end of each look.
 *
 * It doesn't use a range rate that may be folded. A target without an azimuth counts as straight
 * ahead. If the stream starts over, so do the tracks, with new numbers.
 */
class GPURADAR_API target_tracker : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<target_tracker>;

    static sptr make(const layout& targets, const tracker_settings& settings,
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& targets, const tracker_settings& settings);
};

} // namespace gr::gpuradar
