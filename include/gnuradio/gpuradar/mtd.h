// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Doppler filtering by a windowed FFT down each range cell. Row r is bin r − bins div 2.
class GPURADAR_API mtd : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<mtd>;

    /*!
     * \param bins the FFT's length, no less than the pulses; 0 for the CPI's pulses
     * \param canceller_pulses, canceller_taps a canceller as the mti block's, at no cost in memory
     *        traffic; 0 and none for no canceller
     * \param output "power" or "complex"
     * \param central_bins keep only so many bins on each side of zero; −1 for all
     * \param fused false takes cuFFT even where a fused kernel would serve, for comparison
     * \param range_walk_mps the least and the greatest range rate for which motion through the
     * cells is undone, or none. The map's rows then run on past the folds of Doppler to cover them,
     *        from the layout's first_bin, and its ranges hold at the middle pulse
     * \param remove_mean in place of a canceller, takes out each cell's mean over the CPI, weighted
     *        by the window. A CFAR doesn't search the row at zero Doppler
     */
    static sptr make(const layout& input, const std::string& window = "hamming",
                     double sidelobe_db = 35.0, int bins = 0, int canceller_pulses = 0,
                     const real_taps& canceller_taps = {}, const std::string& output = "power",
                     int central_bins = -1, bool fused = true, const placement& where = {},
                     const real_taps& range_walk_mps = {}, bool remove_mean = false);
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, const std::string& window, double sidelobe_db,
                        int bins, int canceller_pulses, const real_taps& canceller_taps,
                        const std::string& output, int central_bins, bool fused,
                        const real_taps& range_walk_mps = {}, bool remove_mean = false);

    //! How many range cells on each side go into a cell of \p map: 0 unless range walk is undone.
    static int range_reach(const layout& map);
    //! The cells of walk in a CPI by which one fold of \p map differs from the next.
    static double fold_walk(const layout& map);
};

} // namespace gr::gpuradar
