// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/lit_target.h"

#include "dsp/fourier.h"

namespace gr::gpuradar::simulation {

namespace {

// Of unit mean power: exponential in Swerling 1 and 2, chi-square of 4 degrees in 3 and 4.
std::complex<float> fluctuation(int swerling, random_stream& random)
{
    if (swerling == 0)
        return 1.0F;
    double power = -std::log(random.uniform());
    if (swerling >= 3)
        power = (power - std::log(random.uniform())) / 2;
    return std::complex<float>(std::sqrt(power) * design::phasor(random.uniform()));
}

} // namespace

lit_target::lit_target(const target& seen, const target_truth& truth, const echo_level& level,
                       const beam_pattern& beams, const rotors* blades, uint64_t seed)
    : d_seen(&seen), d_beams(&beams), d_blades(blades), d_looks(beams.looks(truth.cpi)),
      d_middle_s(truth.mid_time_s), d_level(level),
      d_crosses(flies(seen) || beams.sweep_deg_s() != 0.0),
      d_random(seed, truth.cpi, random_use::fluctuation, truth.target)
{
    aim(d_middle_s);
}

void lit_target::aim(double time_s)
{
    pointing looks = d_looks;
    looks.azimuth_deg += d_beams->sweep_deg_s() * (time_s - d_middle_s);
    const offsets off = offsets_of(at(time_s), looks);
    d_mean_gains = d_beams->channel_gains(off).cast<std::complex<float>>();
    d_mean_gains *= d_level.amplitude(d_beams->gain_db(off));
}

void lit_target::begin_window(int row)
{
    const int swerling = d_seen->swerling;
    if (row == 0 || swerling == 2 || swerling == 4) {
        d_body = fluctuation(swerling, d_random);
        d_gains = d_mean_gains * d_body;
    }
}

const Eigen::RowVectorXcf& lit_target::gains_at(double time_s)
{
    if (d_crosses)
        aim(time_s);
    if (d_blades != nullptr) {
        const std::complex<float> turning(d_blades->echo(time_s, at(time_s).elevation_deg));
        d_gains = d_mean_gains * (d_body + turning);
    } else if (d_crosses) {
        d_gains = d_mean_gains * d_body;
    }
    return d_gains;
}

} // namespace gr::gpuradar::simulation
