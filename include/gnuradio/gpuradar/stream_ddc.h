// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief The ddc block's conversion for a plain stream of samples, with no delay.
 *
 * To frame its output, give the framer the output_layout() of a ddc with the same settings. Later
 * stages then allow for the filter and the decimation.
 */
class GPURADAR_API stream_ddc : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<stream_ddc>;

    //! \param type of the input: "float32", "int16", "complex64" or "complex_int16"
    //! \param sweep as ddc's
    static sptr make(double sample_rate, double if_frequency, int decimation,
                     const std::string& type = "float32", double bandwidth = 0.0,
                     const real_taps& taps = {}, int channels = 1, const placement& where = {},
                     const std::string& sweep = "none");
};

} // namespace gr::gpuradar
