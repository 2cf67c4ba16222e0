// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/report.h>

#include <cmath>
#include <utility>

namespace gr::gpuradar {

//! An angle that may be unknown, which counts as 0 once an \p offset is known.
inline double offset_angle(double angle, double offset)
{
    return (std::isnan(angle) ? 0.0 : angle) + offset;
}

//! A plot from summed maps has no ratios, so their place tells an angle_finder where to look.
inline void note_strongest_cell(plot& target, float doppler_bin, float range_cell)
{
    target.ratios[0][0] = doppler_bin;
    target.ratios[0][1] = range_cell;
}

inline std::pair<float, float> strongest_cell(const plot& target)
{
    return {target.ratios[0][0], target.ratios[0][1]};
}

//! Notes in a report of plots whether its azimuths are from north, and not from boresight.
inline void mark_bearings(report_header& plots, bool from_north)
{
    plots.reserved[1] = from_north ? 1 : 0;
}

//! Brings azimuths that are from north within 0 to 360 degrees. Others stay signed.
inline void wrap_bearings(report_header& plots)
{
    for (uint64_t index = 0; plots.reserved[1] != 0 && index < plots.stored; ++index) {
        double& azimuth = records_of<plot>(&plots)[index].azimuth_deg;
        if (azimuth < 0 || azimuth >= 360)
            azimuth = std::fmod(std::fmod(azimuth, 360) + 360, 360);
    }
}

} // namespace gr::gpuradar
