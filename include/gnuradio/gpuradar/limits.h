// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

//! Limits on sizes and rates. What is past one is refused before anything is allocated. The
//! description reads them from here too, and a test holds the manual's page of limits to them.
namespace gr::gpuradar::limits {

inline constexpr int channels = 1024;
inline constexpr int rows = 65536;
inline constexpr int cells = 1 << 26;
inline constexpr int64_t cpi_samples = int64_t{1} << 32; //!< channels × rows × cells
inline constexpr int report_records = (1 << 24) - 1;     //!< so that a report is under 2 GiB
inline constexpr int packet_bytes = INT32_MAX;
inline constexpr int lanes = 64; //!< of one chain
inline constexpr int prfs = 16;  //!< that CPIs take in turn

inline constexpr int decimation = 65536;
inline constexpr int designed_ddc_taps = 1 << 17;
inline constexpr int given_ddc_taps = 1 << 22;
inline constexpr int mismatched_taps = 16384;
inline constexpr int chips = 1 << 20;
inline constexpr int canceller_pulses = 32; //!< of a binomial one
inline constexpr int fir_bank = 4096;       //!< its pulses, and its bins
inline constexpr int cfar_reach = 1024;     //!< training and guard cells on one side
inline constexpr int integrated_cpis = 1024;
inline constexpr int zones = 32;         //!< that a search leaves out
inline constexpr int zoned_beams = 64;   //!< with zones in azimuth
inline constexpr int scans = UINT16_MAX; //!< that a clutter map counts
inline constexpr int antenna_positions = 65536;
inline constexpr int dwell_cpis = 1 << 30;
inline constexpr int steering_values = 1 << 24; //!< an array's elements × the directions tried

inline constexpr double least_pfa = 1e-15;
inline constexpr double most_pfa = 0.5;
inline constexpr double least_rate = 1e-3; //!< Hz, of samples and of pulses
inline constexpr double most_rate = 1e13;
inline constexpr double frequency = 1e16; //!< Hz
inline constexpr double delay = 1e5;      //!< s

} // namespace gr::gpuradar::limits
