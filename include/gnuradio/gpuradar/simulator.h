// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/radar_block.h>
#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

namespace gr::gpuradar {

//! \brief A scene as a radar receives it: a gated sample stream for each channel, for a framer.
//! With several PRFs each CPI has its own entry's windows, and a framer for each entry reads them.
class GPURADAR_API simulator : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<simulator>;

    //! \param cpis how many to give; 0 for no end
    //! \param paced keep to real time
    static sptr make(const layout& pulses, const waveform& pulse, const scene& shown,
                     const antenna& pointing = {}, uint64_t cpis = 0, bool paced = false,
                     const placement& where = {});

    virtual std::vector<target_truth> truth(uint64_t cpi) const = 0;
    //! Changes what is transmitted from a CPI on. Returns that CPI.
    virtual uint64_t set_waveform(const waveform& pulse, int64_t at_cpi = next_cpi) = 0;
    //! Moves one of the scene's jammers, or changes its level, from a CPI on. What isn't given
    //! stays as it is. Returns that CPI.
    virtual uint64_t set_jammer(int index, std::optional<double> azimuth_deg,
                                std::optional<double> jnr_db = {}, int64_t at_cpi = next_cpi) = 0;
    //! Replaces the targets and the clutter from a CPI on, and returns that CPI. A target whose
    //! place and motion are those that its index had flies on. Any other starts from its place now.
    virtual uint64_t set_scene(const std::vector<target>& targets,
                               const std::vector<clutter>& clutters, int64_t at_cpi = next_cpi) = 0;
};

} // namespace gr::gpuradar
