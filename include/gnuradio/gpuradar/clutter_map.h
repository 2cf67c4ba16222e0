// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief Detects slow and crossing targets by comparing each cell with its own past.
 *
 * Feed it maps made without a canceller, and join its reports to the CFAR's with a report_joiner.
 * A scan is one visit of the beam to a position, or one CPI where the beam never moves. The first
 * scan detects nothing. The map is kept when the flowgraph restarts.
 */
class GPURADAR_API clutter_map : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<clutter_map>;

    /*!
     * \param weight w in m ← (1 − w)·m + w·power
     * \param doppler_bins the bins searched on each side of zero
     * \param censor_scans a detected cell is kept out of the map for up to so many scans in a row
     * \param freeze_after_scans stop learning after so many; 0 for never
     * \param capacity as cfar's
     */
    static sptr make(const layout& input, double pfa = 1e-6, double weight = 0.125,
                     int doppler_bins = 2, int censor_scans = 8, int freeze_after_scans = 0,
                     const antenna& pointing = {}, int capacity = 0, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double pfa, double weight, int doppler_bins,
                        int censor_scans, int freeze_after_scans, const antenna& pointing,
                        int capacity);
    //! The bytes that it keeps of earlier scans.
    static size_t memory(const layout& input, int doppler_bins, const antenna& pointing);

    //! Each takes effect from a CPI on, and returns that CPI.
    virtual uint64_t set_pfa(double pfa, int64_t at_cpi = next_cpi) = 0;
    virtual uint64_t set_frozen(bool frozen, int64_t at_cpi = next_cpi) = 0;
};

} // namespace gr::gpuradar
