// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar {

/*!
 * \brief Correlates each pulse with a filter of unit energy, made from the waveform.
 *
 * N samples and a filter of L give the N − L + 1 whole overlaps. Cells beyond those are made from
 * the part of an echo that is in the window, and scaled so that their noise is the others'.
 */
class GPURADAR_API pulse_compression : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<pulse_compression>;

    /*!
     * \param window weights the replica in time, unless the filter is a mismatched one. "auto" is
     *        the waveform's usual_window()
     * \param mismatched_taps the length of a least-squares mismatched filter; 0 for a matched one
     * \param main_lobe the lags, in samples, within which a mismatched filter sees no sidelobes; 0
     *        for the waveform's resolution
     * \param max_length samples in the longest replica that set_waveform() will be given
     * \param fused false takes cuFFT even where a fused kernel would serve, for comparison
     * \param min_range_m, max_range_m adds the cells of partial echoes, as far as these
     * \param blanking the window's ends hold nothing while a pulse is sent
     */
    static sptr make(const layout& input, const waveform& pulse, const std::string& window = "auto",
                     double sidelobe_db = 35.0, int mismatched_taps = 0, int main_lobe = 0,
                     int max_length = 0, bool fused = true, const placement& where = {},
                     std::optional<double> min_range_m = {}, std::optional<double> max_range_m = {},
                     bool blanking = false);
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, const waveform& pulse, const std::string& window,
                        double sidelobe_db, int mismatched_taps, int main_lobe, int max_length,
                        bool fused, std::optional<double> min_range_m = {},
                        std::optional<double> max_range_m = {}, bool blanking = false);

    //! Changes the waveform from a CPI on, and returns that CPI. The CFAR and the plot
    //! extractor behind this block follow at the same CPI.
    virtual uint64_t set_waveform(const waveform& pulse, int64_t at_cpi = next_cpi) = 0;
};

} // namespace gr::gpuradar
