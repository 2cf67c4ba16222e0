// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief Makes one target of all the plots of one object in one look.
 *
 * It joins plots across beams, CPIs and PRFs, unfolds range and speed, and sends a target once the
 * beam has left it. There is a report for each CPI, and more where a look ends. Its input must
 * have all CPIs, so put it behind the merger of any lanes and PRFs.
 */
class GPURADAR_API target_former : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<target_former>;

    static constexpr int most_folds = 1024; //!< of range, and of speed

    /*!
     * \param pointing as the plot extractor has it
     * \param beamwidth_deg one-way, at 3 dB; 0 if unknown
     * \param max_range_m, max_speed_mps bound the unfolding; 0 leaves that axis folded
     * \param agree how many PRFs must see an object. 0 stands for agreeing(), but where only
     *        speed is unfolded, a strong object then needs none that is blind to its speed
     * \param min_plots a target with fewer is left out
     * \param size_m plots within so far of an object's strongest are its own
     */
    static sptr make(const layout& plots, const antenna& pointing = {}, double beamwidth_deg = 0.0,
                     double max_range_m = 0.0, double max_speed_mps = 0.0, int agree = 0,
                     int min_plots = 1, double size_m = 0.0, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& plots, const antenna& pointing, double beamwidth_deg,
                        double max_range_m, double max_speed_mps, int agree, int min_plots,
                        double size_m);

    //! The default for \p agree: three where range is unfolded, and else two, or all that there
    //! are.
    static int agreeing(const layout& plots, double max_range_m);
};

} // namespace gr::gpuradar
