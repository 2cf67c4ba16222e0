// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <array>

namespace gr::gpuradar {

//! Antennas' places in metres, each as {across, up}. Across is towards positive azimuths.
using antenna_places = std::vector<std::array<double, 2>>;

/*!
 * \brief Gives each plot its angles, from an array's channels at the plot's cell.
 *
 * Input 0 has the plots that were found in a power_sum of the complex maps on the other inputs. A
 * cell that two targets share becomes two plots. Channel k·receivers + r is receiver r during
 * transmitter k's turn.
 */
class GPURADAR_API angle_finder : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<angle_finder>;

    /*!
     * \param inputs the plots, and then the maps
     * \param transmitters in the order that they take turns; none for a single one
     * \param polarity 1 or −1 for each receiver, as its antenna is fed; none for all alike
     */
    static sptr make(const std::vector<layout>& inputs, const antenna_places& receivers,
                     const antenna_places& transmitters = {}, const real_taps& polarity = {},
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const std::vector<layout>& inputs, const antenna_places& receivers,
                        const antenna_places& transmitters, const real_taps& polarity);
};

} // namespace gr::gpuradar
