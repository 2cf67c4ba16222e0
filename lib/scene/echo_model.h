// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/plan.h"
#include "scene/random.h"

#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

#include <Eigen/Core>

#include <memory>

namespace gr::gpuradar::simulation {

//! The Doppler shift in Hz of an echo.
inline double doppler_of(const layout& pulses, double range_rate_mps)
{
    return 0.0 - 2 * range_rate_mps * pulses.carrier_frequency / pulses.wave_speed; // never −0
}

//! How scatterers appear in one receive window, at baseband and at the layout's sample rate.
class echo_model
{
public:
    virtual ~echo_model() = default;

    //! What its echoes are interpolated from, if they are shaped.
    virtual pulse_shape shape() const { return {}; }

    //! Adds a target's echoes in the window of \p pulse to \p plan: of unit energy, times \p gains.
    virtual void add_target(const target& seen, int64_t pulse, const Eigen::RowVectorXcf& gains,
                            scene_plan& plan) const = 0;

    //! The amplitude of each of the scatterers that stand for \p patch, such that it has unit power
    //! behind a matched filter of unit energy.
    virtual Eigen::VectorXf plan_clutter(const clutter& patch) = 0;

    //! The window that such scatterers give in one random draw, with a sample more at each end.
    virtual Eigen::VectorXcf draw_clutter(const Eigen::VectorXf& amplitudes,
                                          random_stream& random) = 0;
};

std::unique_ptr<echo_model> make_pulsed_echoes(const layout& pulses, const waveform& pulse,
                                               int decimation);
std::unique_ptr<echo_model> make_fmcw_echoes(const layout& pulses, const waveform& sweep,
                                             const scene& shown);

} // namespace gr::gpuradar::simulation
