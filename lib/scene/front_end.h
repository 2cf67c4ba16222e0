// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/random.h"
#include "scene/timing.h"

#include <gnuradio/gpuradar/scene.h>

#include <Eigen/Core>

namespace gr::gpuradar::simulation {

//! Turns baseband echoes into a converter's samples: the IF, noise, and the sample type.
class front_end
{
public:
    front_end(const layout& pulses, const scene& shown);

    //! The noise's, at baseband behind a matched filter of unit energy.
    double matched_noise_amplitude() const;

    //! Writes row \p row of each of \p channels from \p window, a column per channel, which it
    //! leaves changed.
    void write(Eigen::MatrixXcf& window, uint64_t pulse, int row, random_stream& noise,
               const std::vector<void*>& channels);

private:
    void store(const float* values, size_t count, int row, void* channel) const;

    timing d_timing;
    bool d_real, d_integer, d_noisy, d_continuous_phase;
    double d_noise_amplitude;
    double d_if_frequency;
    Eigen::VectorXcf d_oscillator; // through a window, from a phase of 0
    Eigen::VectorXcf d_turned;
    Eigen::VectorXf d_real_row;
};

} // namespace gr::gpuradar::simulation
