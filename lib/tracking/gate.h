// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/motion_filter.h"
#include "tracking/point_tree.h"

namespace gr::gpuradar::tracking {

//! Where a track's next target can be: a rectangle along the line of sight that moves and grows
//! with time. It is cheap and generous, and spares the filter nearly all pairs.
class gate
{
public:
    //! With \p speed_bound, it also leaves out what the greatest speed doesn't reach.
    gate(const tracker_settings& settings, const motion_filter& filter, bool speed_bound)
        : d_settings(settings), d_state(filter.combined()), d_time(filter.time()),
          d_speed_bound(speed_bound)
    {
        const double range = d_state.position().norm();
        const Eigen::Vector2d outward =
            range > 0 ? Eigen::Vector2d(d_state.position() / range) : Eigen::Vector2d(0, 1);
        const double across = across_variance(settings, range);
        // A target that is off in azimuth also falls short along the line of sight.
        const double sag = sigmas * across / (2 * std::max(range, settings.range_sigma_m));
        d_sides = {side_along(outward, squared(settings.range_sigma_m) + squared(sag)),
                   side_along(to_right(outward), across)};
        d_acceleration = agility(settings, d_state.velocity().norm()).acceleration;
    }

    Eigen::Vector2d centre(double time) const
    {
        return d_state.position() + (time - d_time) * d_state.velocity();
    }

    bool overlaps(const point_tree::box& box) const
    {
        const Eigen::Vector2d apart = box.middle.head<2>() - centre(box.middle.z());
        const double t = std::abs(box.middle.z() - d_time) + box.half.z();
        const double swerve = t * std::min(d_acceleration * t / 2, 2 * d_settings.max_speed_mps);
        for (const side& each : d_sides) {
            const double distance = std::abs(each.axis.dot(apart)) -
                                    each.axis.cwiseAbs().dot(box.half.head<2>()) -
                                    each.speed * box.half.z();
            const double reach = (d_settings.max_speed_mps + each.speed) * t;
            const double variance =
                each.variance[0] + t * (each.variance[1] + t * each.variance[2]);
            if (is_far(distance - swerve, variance) ||
                (d_speed_bound && is_far(distance - reach, each.variance[0])))
                return false;
        }
        return true;
    }

    bool allows_rate(const measurement& target) const
    {
        const Eigen::Vector2d& outward = target.outward;
        const double beyond = std::abs(target.rate - outward.dot(d_state.velocity())) -
                              d_acceleration * std::abs(target.time - d_time);
        const double variance =
            outward.dot(d_state.covariance.block<2, 2>(2, 2) * outward) +
            squared(d_settings.range_rate_sigma_mps) +
            d_state.velocity().squaredNorm() * squared(d_settings.azimuth_sigma_deg * degree);
        return !is_far(beyond, variance);
    }

private:
    static constexpr double sigmas = 4.5;
    struct side {
        Eigen::Vector2d axis;
        double speed;
        std::array<double, 3> variance; //!< a polynomial in the time since the filter's
    };

    static bool is_far(double distance, double variance)
    {
        return distance > 0 && squared(distance) > squared(sigmas) * variance;
    }

    side side_along(const Eigen::Vector2d& axis, double target_variance) const
    {
        const auto along = [&](int row, int column) {
            return std::abs(axis.dot(d_state.covariance.block<2, 2>(row, column) * axis));
        };
        return {axis,
                std::abs(axis.dot(d_state.velocity())),
                {along(0, 0) + target_variance, 2 * along(0, 2), along(2, 2)}};
    }

    const tracker_settings& d_settings;
    estimate d_state;
    double d_time, d_acceleration;
    bool d_speed_bound;
    std::array<side, 2> d_sides;
};

} // namespace gr::gpuradar::tracking
