// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief Turns a report of detections into a report of plots, one for each target.
 *
 * It reads no map: the detector has put the cells around each detection into its record, and CFAR
 * the noise around each strong peak into its report.
 */
class GPURADAR_API plot_extractor : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<plot_extractor>;

    /*!
     * \param resolve_db touching peaks stay two if the dip between them is so far under the weaker
     * \param reject_sidelobes drop the peaks that a stronger target's sidelobes explain
     * \param pointing gives the plots their bearing
     */
    static sptr make(const layout& input, double resolve_db = 3.0, bool reject_sidelobes = true,
                     const antenna& pointing = {}, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double resolve_db, bool reject_sidelobes,
                        const antenna& pointing);

    //! How many cells from a peak its noise is measured, behind a compression filter of
    //! \p pulse_samples. Lanes that share the range must overlap by that much to give the same SNRs
    //! as a single lane.
    static int noise_reach(int pulse_samples);

    //! As cfar::set_range_filters().
    virtual uint64_t set_range_filters(const range_filters& filters, int64_t at_cpi = next_cpi) = 0;
};

} // namespace gr::gpuradar
