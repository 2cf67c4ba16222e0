// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/beam_pattern.h"
#include "scene/plan.h"
#include "scene/timing.h"
#include "scene/workspace.h"

namespace gr::gpuradar::simulation {

//! What jammers and other radars put into each window. The host draws it, as a profile for each
//! channel.
class interference
{
public:
    //! \p noise_amplitude is the noise's behind a matched filter of unit energy.
    interference(const layout& pulses, const waveform& pulse, const scene& shown,
                 double noise_amplitude, const beam_pattern& beams);

    //! Gives the scene's jammers other directions and levels. Their bands must be as they were.
    void set_jammers(const std::vector<jammer>& jammers) { d_jammers = jammers; }
    void begin(uint64_t cpi);
    void add_window(int64_t pulse, scene_plan& plan);

private:
    //! The rms of each FFT bin, for noise of unit power in \p filled.
    Eigen::VectorXf spectrum_of(const band& filled) const;
    //! These two put a window of unit power into d_signal. The second returns whether any is heard.
    void draw_noise(size_t index);
    bool draw_pulses(size_t index, int64_t pulse);
    //! Each channel's amplitude of a source that is \p level_db over the noise.
    Eigen::RowVectorXcf gains(double azimuth_deg, double elevation_deg, double level_db,
                              int64_t pulse) const;

    layout d_pulses;
    timing d_timing;
    const beam_pattern* d_beams;
    uint64_t d_seed;
    bool d_fmcw;
    double d_duration, d_slope; // s and Hz/s, of our own sweep
    band d_band;                // the receiver's
    double d_noise_amplitude;   // in that band
    std::vector<jammer> d_jammers;
    std::vector<interferer> d_interferers;
    std::vector<Eigen::VectorXf> d_spectra; // of each jammer; empty if it is white
    std::optional<workspace> d_work;
    Eigen::VectorXcf d_signal;

    uint64_t d_cpi = 0;
    pointing d_looks{};
    std::vector<random_stream> d_noises; // each jammer's, in this CPI
};

} // namespace gr::gpuradar::simulation
