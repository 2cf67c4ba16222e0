// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/report.h>

#include <cmath>
#include <cstring>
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

//! Notes, after mark_bearings(), the cells by which a hertz of Doppler has been taken to move its
//! plots. Their ranges lack the same correction for each fold of the Doppler.
inline void mark_coupling(report_header& plots, float cells_per_hz)
{
    uint32_t bits = 0;
    std::memcpy(&bits, &cells_per_hz, sizeof bits);
    plots.reserved[1] |= uint64_t{bits} << 32U;
}

inline float coupling_of(const report_header& plots)
{
    const auto bits = static_cast<uint32_t>(plots.reserved[1] >> 32U);
    float cells_per_hz = 0.0F;
    std::memcpy(&cells_per_hz, &bits, sizeof bits);
    return cells_per_hz;
}

//! Brings azimuths that are from north within 0 to 360 degrees. Others stay signed.
inline void wrap_bearings(report_header& plots)
{
    for (uint64_t index = 0; (plots.reserved[1] & 1U) != 0 && index < plots.stored; ++index) {
        double& azimuth = records_of<plot>(&plots)[index].azimuth_deg;
        if (azimuth < 0 || azimuth >= 360)
            azimuth = std::fmod(std::fmod(azimuth, 360) + 360, 360);
    }
}

} // namespace gr::gpuradar
