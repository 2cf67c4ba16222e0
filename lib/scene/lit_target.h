// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/beam_pattern.h"
#include "scene/rotors.h"

namespace gr::gpuradar::simulation {

//! How strong a target's echo is.
struct echo_level {
    double boresight_snr_db;
    double noise_amplitude; //!< behind a matched filter of unit energy
    int pulses;             //!< that share the SNR

    //! In one pulse, where the beam has \p gain_db.
    float amplitude(double gain_db) const
    {
        return static_cast<float>(noise_amplitude *
                                  std::pow(10.0, (boresight_snr_db + gain_db) / 20) /
                                  std::sqrt(pulses));
    }
};

//! A target during one CPI: where it is, and the echo that it gives each channel.
class lit_target
{
public:
    //! \p level has its SNR on boresight. \p blades is null without rotors.
    lit_target(const target& seen, const target_truth& truth, const echo_level& level,
               const beam_pattern& beams, const rotors* blades, uint64_t seed);

    //! Draws the fluctuation, if it changes at \p row.
    void begin_window(int row);

    sighting at(double time_s) const { return sighting_at(*d_seen, time_s); }
    //! Of the echo of what is sent at \p time_s. It lasts until the next call.
    const Eigen::RowVectorXcf& gains_at(double time_s);

private:
    void aim(double time_s);

    const target* d_seen;
    const beam_pattern* d_beams;
    const rotors* d_blades;
    pointing d_looks;
    double d_middle_s;
    echo_level d_level;
    bool d_crosses; // whether it moves in the beam during the CPI
    random_stream d_random;
    std::complex<float> d_body;
    Eigen::RowVectorXcf d_mean_gains, d_gains;
};

} // namespace gr::gpuradar::simulation
