// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

namespace gr::gpuradar {

/*!
 * \brief Sorts pulses that take turns into channels of their own, as from several transmitters.
 *
 * Of C channels, channel c's pulse p·turns + k becomes pulse p of channel k·C + c. So the output
 * has the PRF and the pulses of whole turns.
 */
class GPURADAR_API turn_splitter : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<turn_splitter>;

    //! \param channels the input's channels to keep, in order; none for all
    static sptr make(const layout& input, int turns, const std::vector<int>& channels = {},
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, int turns, const std::vector<int>& channels);
};

} // namespace gr::gpuradar
