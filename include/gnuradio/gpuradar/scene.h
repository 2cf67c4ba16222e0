// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <array>
#include <optional>

namespace gr::gpuradar {

//! A point target. Give either snr_db or rcs_m2. It keeps its angles and its range rate, unless
//! east_m and north_m are given: it then flies level, and the range, rate and angles stay 0.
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

    std::optional<double> east_m{}; //!< at time 0
    std::optional<double> north_m{};
    double height_m = 0.0; //!< over the antenna
    double east_mps = 0.0; //!< before any turn
    double north_mps = 0.0;
    double turn_deg_s = 0.0;               //!< clockwise
    double turn_start_time = 0.0;          //!< s
    std::optional<double> turn_end_time{}; //!< s; none: it goes on turning

    std::vector<double> rotor_rps{}; //!< revolutions a second, for each level rotor; empty: none
    int blades = 2;                  //!< of each rotor
    double blade_length_m = 0.0;     //!< from the hub to the tip
    double blades_db = -20.0;        //!< all blades' mean power over the body's, seen from the side

    std::optional<double> end_time{}; //!< s; it is absent from CPIs that start then or later
    double time_zero = 0.0;           //!< s; what its place and its turn take as time 0
};

//! Distributed clutter with a Gaussian spectrum. Its speckle is drawn afresh for each CPI. Spiky
//! clutter's power is multiplied by a texture, which belongs to the ground.
struct clutter {
    double cnr_db = 40.0;        //!< over the noise, in one pulse's matched range cell
    double width_mps = 0.3;      //!< the spectrum's standard deviation
    double range_rate_mps = 0.0; //!< the spectrum's centre: 0 for ground, the wind for weather
    double min_range_m = 0.0;
    std::optional<double> max_range_m;
    //! The sector, clockwise from the first to the second; none: all round.
    std::optional<std::array<double, 2>> azimuth_deg{};

    std::string distribution = "rayleigh"; //!< of the amplitude; or the spiky "k" or "weibull"
    std::optional<double> shape{};         //!< of "k" and "weibull"; lower is spikier
    std::optional<double> texture_m{};     //!< a patch's length; none: the range resolution
    std::optional<double> texture_deg{};   //!< its width; none: the beamwidth, or else all round
    std::optional<double> texture_s{};     //!< how long it lasts; none: for ever
};

//! A source of Gaussian noise in one direction.
struct jammer {
    double azimuth_deg = 0.0;
    double elevation_deg = 0.0;
    double jnr_db = 40.0; //!< its power over the noise in one channel, on boresight, behind any DDC
    std::optional<double> bandwidth{}; //!< Hz; none: all of the receiver's band
    double offset_frequency = 0.0;     //!< Hz from the carrier to the middle of its bandwidth
    double start_time = 0.0;           //!< s; it is absent from CPIs that start earlier
};

//! Another radar, whose pulses or sweeps arrive from one direction, each at a random phase.
struct interferer {
    double azimuth_deg = 0.0;
    double elevation_deg = 0.0;
    double inr_db = 40.0;          //!< as jammer::jnr_db, while it is in the receiver's band
    double prf = 0.0;              //!< Hz
    double duration = 0.0;         //!< s
    double bandwidth = 0.0;        //!< Hz of a linear sweep; negative for a down-sweep
    double offset_frequency = 0.0; //!< Hz from the carrier to the middle of its sweep
    double start_time = 0.0;       //!< s, at which its first pulse arrives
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
    //! third channel, elevation difference. "array": elements at \c places, or else a uniform line
    //! in azimuth.
    std::string receiver = "same";
    std::optional<double> beamwidth_deg; //!< one-way, 3 dB, Gaussian; none: the same gain all round
    double azimuth_slope = 0.5;          //!< difference over sum, per degree
    double elevation_slope = 0.5;
    double spacing = 0.0; //!< m between an array's elements

    bool fmcw = false;            //!< give the beat signal TX·conj(RX) of a linear sweep
    double if_frequency = 0.0;    //!< Hz; real sample types need one, except in FMCW
    int decimation = 1;           //!< the DDC's: the waveform is sampled at the rate after it
    bool continuous_phase = true; //!< whether the IF oscillator runs on between pulses

    bool moving_beam = false; //!< a rotating beam moves with each pulse, and not with each CPI

    std::vector<jammer> jammers{};
    std::vector<interferer> interferers{};
    //! An array's elements as {across, up} in metres, in place of \c spacing.
    std::vector<std::array<double, 2>> places{};
    //! The radar's speed over the clutter. Targets are given as the radar sees them.
    double platform_speed_mps = 0.0;
    //! The azimuth that it moves towards; none: 90° clockwise from where the antenna points.
    std::optional<double> platform_heading_deg{};
    bool blanking = false; //!< the samples are zero while a pulse is sent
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
    double snr_db;     //!< mean, as target::snr_db, with the antenna's pattern
    double mid_time_s; //!< when the position holds
    double east_m;
    double north_m;
    double height_m;
    double east_mps;
    double north_mps;
};

} // namespace gr::gpuradar
