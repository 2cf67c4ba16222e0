// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/measurement.h"

#include <array>

namespace gr::gpuradar::tracking {

//! A Gaussian over east, north, their speeds, and the clockwise turn rate in rad/s.
struct estimate {
    Eigen::Matrix<double, 5, 1> mean;
    Eigen::Matrix<double, 5, 5> covariance;

    Eigen::Vector2d position() const { return mean.head<2>(); }
    Eigen::Vector2d velocity() const { return mean.segment<2>(2); }
};

//! How hard an object may manoeuvre at its speed. It sets every scale of the motion models.
struct agility {
    agility(const tracker_settings& settings, double speed);

    double acceleration; //!< m/s²
    double turn_rate;    //!< rad/s
    double turn_time;    //!< s for a right angle
};

//! One object's motion, as interacting multiple models: straight, turning and manoeuvring.
class motion_filter
{
public:
    //! Starts from one target. Until the next, the manoeuvring model is the only one.
    motion_filter(const tracker_settings& settings, const measurement& first);

    double time() const { return d_time; }
    //! The models as one Gaussian.
    estimate combined() const;

    void predict(const tracker_settings& settings, double time);
    //! Takes in a target at time(), and gives its likelihood: in 1/m², or with the rate in s/m³.
    //! If that is 0, the filter is of no further use.
    double update(const tracker_settings& settings, const measurement& target, bool with_rate);

private:
    enum model { straight, turning, manoeuvring, models };
    void step(const tracker_settings& settings, double seconds);
    estimate mixture(const std::array<double, models>& weights) const;

    double d_time;
    bool d_one_model = true;
    std::array<double, models> d_weights{0.0, 0.0, 1.0};
    std::array<estimate, models> d_estimates;
};

} // namespace gr::gpuradar::tracking
