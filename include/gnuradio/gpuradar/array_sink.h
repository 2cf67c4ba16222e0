// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

//! \brief Writes pulses, profiles or maps as they are, as a .npy file of [CPI, channel, row, cell].
//! It leaves out CPIs with a NaN or an infinity. The files are whole after every CPI.
class GPURADAR_API array_sink : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<array_sink>;

    //! \param index_path of a .npy file for each CPI's index; empty for none
    static sptr make(const layout& input, const std::string& path,
                     const std::string& index_path = "", const placement& where = {});
};

} // namespace gr::gpuradar
