// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <optional>

namespace gr::gpuradar {

//! A point target. Give either snr_db or rcs_m2.
struct target {
    double range_m = 0.0;        //!< at time 0
    double range_rate_mps = 0.0; //!< positive when receding
    //! Mean SNR on boresight in one channel, after ideal matched filtering of a whole CPI.
    std::optional<double> snr_db;
    std::optional<double> rcs_m2; //!< mean; the scene's radar equation gives the SNR
    int swerling = 0;             //!< 0 to 4
    double azimuth_deg = 0.0;
    double elevation_deg = 0.0;
    double start_time = 0.0; //!< s; the target is absent from CPIs that start earlier
};

//! Distributed clutter with a Gaussian spectrum, drawn afresh for each CPI.
struct clutter {
    double cnr_db = 40.0;        //!< over the noise, in one pulse's matched range cell
    double width_mps = 0.3;      //!< the spectrum's standard deviation
    double range_rate_mps = 0.0; //!< the spectrum's centre: 0 for ground, the wind for weather
    double min_range_m = 0.0;
    std::optional<double> max_range_m;
};

//! The terms of the radar equation that the layout and waveform don't hold.
struct radar_equation {
    double peak_power_w = 1e3;
    double antenna_gain_db = 30.0; //!< one way, for transmit and for receive
    double noise_figure_db = 3.0;
    double losses_db = 0.0;
};

//! What the simulator shows the radar, and the receiver that it is seen through.
struct scene {
    std::vector<target> targets;
    std::vector<clutter> clutters;
    radar_equation equation;
    uint64_t seed = 1;
    std::optional<double> noise_db = -50.0; //!< power per sample, over full scale; none: no noise
                                            //!< (levels then refer to -50 dB)

    //! "same": every channel sees the same echo. "monopulse": sum, azimuth difference and, with a
    //! third channel, elevation difference. "array": a uniform line array in azimuth.
    std::string receiver = "same";
    std::optional<double> beamwidth_deg; //!< one-way, 3 dB, Gaussian; none: the same gain all round
    double azimuth_slope = 0.5;          //!< difference over sum, per degree
    double elevation_slope = 0.5;
    double spacing = 0.0; //!< m between an array's elements

    bool fmcw = false;            //!< give the beat signal TX·conj(RX) of a linear sweep
    double if_frequency = 0.0;    //!< Hz; real sample types need one, except in FMCW
    int decimation = 1;           //!< the DDC's: the waveform is sampled at the rate after it
    bool continuous_phase = true; //!< whether the IF oscillator runs on between pulses
};

//! Where a target is at the middle of a CPI.
struct target_truth {
    uint64_t cpi;
    int target;    //!< its index in the scene
    double time_s; //!< the start of the CPI
    double range_m;
    double doppler_hz; //!< not folded into the PRF
    double range_rate_mps;
    double azimuth_deg;
    double elevation_deg;
    double snr_db; //!< mean, as target::snr_db, with the antenna's pattern
};

} // namespace gr::gpuradar
