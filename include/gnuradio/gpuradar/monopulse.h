// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! Points of a measured discriminator: degrees off boresight, and Re(difference / sum) there.
using monopulse_curve = std::vector<std::pair<double, double>>;

/*!
 * \brief Adds each plot's angles off boresight to its pointing.
 *
 * The map must have been complex, with the sum, the azimuth difference and, optionally, the
 * elevation difference as its channels, and only the sum searched: see layout::searching().
 */
class GPURADAR_API monopulse : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<monopulse>;

    /*!
     * \param azimuth_slope, elevation_slope Re(difference / sum) per degree; 0 leaves that
     *        angle alone
     * \param azimuth_curve, elevation_curve in place of a slope; extended straight beyond
     *        their ends
     * \param azimuth_calibration, elevation_calibration factors on difference / sum
     */
    static sptr make(const layout& input, double azimuth_slope = 0.0, double elevation_slope = 0.0,
                     const monopulse_curve& azimuth_curve = {},
                     const monopulse_curve& elevation_curve = {},
                     std::complex<double> azimuth_calibration = 1.0,
                     std::complex<double> elevation_calibration = 1.0, const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, double azimuth_slope, double elevation_slope,
                        const monopulse_curve& azimuth_curve,
                        const monopulse_curve& elevation_curve,
                        std::complex<double> azimuth_calibration,
                        std::complex<double> elevation_calibration);
};

} // namespace gr::gpuradar
