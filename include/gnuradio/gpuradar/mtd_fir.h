// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Doppler filtering by a bank of FIR filters: row r is Σ matrix[r][n]·z[n], where z are the
//! pulses after any canceller. Row r counts as bin r − bins div 2.
class GPURADAR_API mtd_fir : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<mtd_fir>;

    /*!
     * \param clutter_width_mps, clutter_to_noise_db the Gaussian clutter at zero Doppler that the
     *        designed bank rejects: the standard deviation of its speed, and its strength in
     *        a pulse
     * \param sidelobe_db the level of the design's taper
     * \param bins filters to design; 0 for the CPI's pulses
     * \param matrix a row for each filter, used as given, in place of a design
     */
    static sptr make(const layout& input, double clutter_width_mps = 0.0,
                     double clutter_to_noise_db = 50.0, double sidelobe_db = 35.0, int bins = 0,
                     const std::vector<complex_taps>& matrix = {}, int canceller_pulses = 0,
                     const real_taps& canceller_taps = {}, const std::string& output = "power",
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double clutter_width_mps, double clutter_to_noise_db,
                        double sidelobe_db, int bins, const std::vector<complex_taps>& matrix,
                        int canceller_pulses, const real_taps& canceller_taps,
                        const std::string& output);
};

} // namespace gr::gpuradar
