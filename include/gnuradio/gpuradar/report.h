// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/api.h>

#include <cstdint>

namespace gr::gpuradar {

inline constexpr uint32_t detections_magic = 0x54454447; //!< "GDET", little-endian
inline constexpr uint32_t plots_magic = 0x544c5047;      //!< "GPLT"
inline constexpr uint32_t targets_magic = 0x54475447;    //!< "GTGT"
inline constexpr uint32_t tracks_magic = 0x4b525447;     //!< "GTRK"
inline constexpr uint16_t report_version = 1;

//! Bits of report_header::status.
namespace status {
inline constexpr uint16_t not_finite = 1; //!< the CPI had a NaN or an infinity; no records
inline constexpr uint16_t overflowed = 2; //!< records were lost for want of capacity
//! Of targets and tracks: a look has no more after these. The header's time_s is then its end.
inline constexpr uint16_t ends_look = 4;
} // namespace status

//! The start of a report. \c stored records follow; the bytes after them are the module's own.
struct report_header {
    uint32_t magic;
    uint16_t version;
    uint16_t status;
    uint64_t cpi;
    double time_s; //!< the start of the CPI's first transmission
    uint64_t cells_tested;
    uint64_t found;
    uint64_t stored;
    uint64_t reserved[2]; //!< internal: data on noise, bearings and looks, for later blocks
};

enum class detector_kind : uint16_t { cfar, clutter_map };

//! A cell over its threshold. Reports order them by channel, Doppler bin and cell.
struct GPURADAR_API detection {
    uint16_t channel;
    detector_kind detector;
    int32_t doppler_bin; //!< signed
    int32_t range_cell;  //!< of the whole map
    float power;
    float noise; //!< the detector's estimate, in the units of power
    float threshold;
    //! The power of the cells beside it: nearer, farther, bin − 1, bin + 1. Negative off the map.
    float neighbours[4];
    //! Channels 1 and 2 over channel 0 at this cell, as (real, imaginary), where a complex map has
    //! only channel 0 searched. Otherwise NaN.
    float ratios[2][2];
};

//! A peak in one CPI and channel. Reports order them by channel and range. What nothing supplies is
//! NaN.
struct GPURADAR_API plot {
    double range_m;
    double doppler_hz;
    double range_rate_mps;
    double range_cell;  //!< interpolated
    double doppler_bin; //!< interpolated, signed
    double azimuth_deg;
    double elevation_deg;
    float power;        //!< of the strongest cell
    float snr_db;       //!< of the strongest cell
    float ratios[2][2]; //!< the strongest detection's; the module's own behind a power_sum
    uint32_t cells;
    uint16_t channel;
    detector_kind detector;
};

//! All the plots of one object in one look. What nothing supplies is NaN.
struct GPURADAR_API target_record {
    uint64_t look;
    double time_s; //!< when the position holds
    double range_m;
    double range_rate_mps;
    double azimuth_deg;
    double elevation_deg;
    float snr_db; //!< of the strongest plot
    uint32_t plots;
    uint32_t prfs; //!< how many gave it a plot
    //! 1 if the range rate is the only one within the bound that fits the plots, and 0 if it may be
    //! a fold.
    uint32_t unfolded;
};

//! A confirmed track at the end of a look. Reports order them by number.
struct GPURADAR_API track_record {
    uint64_t look;
    double time_s;
    uint64_t track; //!< from 1, and never used again
    double east_m;
    double north_m;
    double east_mps;
    double north_mps;
    double turn_deg_s;       //!< clockwise
    double position_sigma_m; //!< the rms distance that is expected from the true position
    uint64_t targets;        //!< how many it has taken
    uint64_t misses;         //!< looks since the last of them, apart from gaps
};

static_assert(sizeof(report_header) == 64 && sizeof(detection) == 56 && sizeof(plot) == 88 &&
              sizeof(target_record) == 64 && sizeof(track_record) == 88);

//! The records of the report at \p header.
template <typename Record>
Record* records_of(report_header* header)
{
    return reinterpret_cast<Record*>(header + 1);
}

template <typename Record>
const Record* records_of(const report_header* header)
{
    return reinterpret_cast<const Record*>(header + 1);
}

} // namespace gr::gpuradar
