// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/targets/beam_fan.h"
#include "stages/targets/echo.h"

#include <gnuradio/gpuradar/report.h>

namespace gr::gpuradar::targets {

//! Turns a CPI's plots into echoes, one for each object whatever the channels that see it.
class echo_finder
{
public:
    echo_finder(const layout& plots, const settings& given);

    //! The width of the beam that measures azimuths: the fan's, or else the given one.
    double measuring_width_deg() const { return d_fan ? d_fan->width_deg() : d_beamwidth_deg; }

    //! By range. Valid until the next call.
    const std::vector<echo>& of(const report_header& report);

private:
    echo echo_of(const plot& found, const report_header& report) const;
    void join_channels(const report_header& report);
    void add_sources(const std::vector<const plot*>& by_channel, const report_header& report);

    layout d_plots;
    antenna d_antenna;
    double d_beamwidth_deg;
    double d_resolution_m;
    int d_integrated; //!< pulses
    std::optional<beam_fan> d_fan;
    pointing d_looking{};
    std::vector<const plot*> d_by_range;
    std::vector<echo> d_echoes;
};

} // namespace gr::gpuradar::targets
