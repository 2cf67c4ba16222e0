// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/lit_target.h"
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

//! Evenly spaced scatterers, which are all that one window hears of one pulse.
struct scatterer_row {
    int count;
    double first_m; //!< for the window's own pulse
    double step_m;
    double power;        //!< that gives clutter unit power behind a matched filter of unit energy
    double resolution_m; //!< the waveform's
    double end_m;        //!< of the window
    bool folds;          //!< whether the window hears other pulses than its own
};

//! How scatterers appear in one receive window, at baseband and at the layout's sample rate.
class echo_model
{
public:
    virtual ~echo_model() = default;

    //! What its echoes are interpolated from, if they are shaped.
    virtual pulse_shape shape() const { return {}; }

    //! Adds a target's echoes in the window of \p pulse to \p plan: of unit energy, times its
    //! gains.
    virtual void add_target(lit_target& lit, int64_t pulse, scene_plan& plan) const = 0;

    //! The scatterers that stand for clutter.
    virtual scatterer_row scatterers() const = 0;

    //! Their amplitudes where \p patch is the same everywhere, and the PRF never changes.
    virtual Eigen::VectorXf plan_clutter(const clutter& patch) const = 0;

    //! Has draw_clutter() use this one of the waveforms that pulses take in turn.
    virtual void take_turn(size_t /*turn*/) {}

    //! The window that such scatterers give in one random draw, with a sample more at each end.
    virtual Eigen::VectorXcf draw_clutter(const Eigen::VectorXf& amplitudes,
                                          random_stream& random) = 0;
};

std::unique_ptr<echo_model>
make_pulsed_echoes(const layout& pulses, const std::vector<waveform>& turns, const scene& shown);
std::unique_ptr<echo_model> make_fmcw_echoes(const layout& pulses, const waveform& sweep,
                                             const scene& shown);

} // namespace gr::gpuradar::simulation
