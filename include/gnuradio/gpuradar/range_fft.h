// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar {

//! \brief FMCW: turns each sweep's beat signal TX·conj(RX) into range cells. N complex samples give
//! N cells, and N real ones N/2. Behind a ddc that has the sweep, it gives those that the ddc
//! passes.
class GPURADAR_API range_fft : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<range_fft>;

    /*!
     * \param sweep an LFM waveform, whose slope sets the range axis
     * \param remove_mean takes each sweep's mean out first
     * \param dechirp the input is the received signal, and not yet a beat
     * \param triangle the second half of the channels have the sweeps that go the other way, as a
     *        turn_splitter sorts them
     */
    static sptr make(const layout& input, const waveform& sweep,
                     const std::string& window = "hamming", double sidelobe_db = 35.0,
                     const placement& where = {}, bool remove_mean = false, bool dechirp = false,
                     bool triangle = false);
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, const waveform& sweep, const std::string& window,
                        double sidelobe_db, bool remove_mean = false, bool dechirp = false,
                        bool triangle = false);
};

} // namespace gr::gpuradar
