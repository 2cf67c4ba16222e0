// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/motion_filter.h"

#include <Eigen/LU>

#include <algorithm>

namespace gr::gpuradar::tracking {
namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;
using state_vector = Eigen::Matrix<double, 5, 1>;
using state_matrix = Eigen::Matrix<double, 5, 5>;

// Each of these has an entry for each model.
constexpr std::array<double, 3> first_weights{0.7, 0.2, 0.1};
constexpr std::array<double, 3> mean_stay{5.0, 2.0, 0.5}; // in turn times
constexpr double next_model[3][3] = {{0.0, 0.7, 0.3}, {0.7, 0.0, 0.3}, {0.6, 0.4, 0.0}};
constexpr std::array<double, 3> noise_share{0.02, 0.08, 0.5}; // of the greatest acceleration

constexpr double first_noise_share = 0.3; // of the one model that a new track has
constexpr double first_turn_sigma = 0.6;  // of the greatest turn rate
constexpr double turn_drift = 0.2;        // of the same, in a turn time
constexpr int most_steps = 8;             // of one prediction

//! Moves an estimate along its arc, or straight on, and adds white acceleration.
void advance(estimate& state, bool turns, double noise, const agility& limits, double seconds)
{
    const double t = seconds, span = std::abs(t);
    state_matrix& covariance = state.covariance;
    if (turns) {
        const double angle = state.mean[4] * t, sine = std::sin(angle), cosine = std::cos(angle);
        // The chord, ahead and to the right, as shares of the path, and their slopes by the angle.
        const bool slight = std::abs(angle) < 1e-4;
        const double ahead = slight ? 1 - squared(angle) / 6 : sine / angle;
        const double right = slight ? angle / 2 : (1 - cosine) / angle;
        const double ahead_slope = slight ? -angle / 3 : (cosine - ahead) / angle;
        const double right_slope = slight ? 0.5 : (sine - right) / angle;
        const Vector2d velocity = state.velocity();
        state_matrix slope = state_matrix::Identity();
        slope.block<2, 2>(0, 2) << t * ahead, t * right, -t * right, t * ahead;
        slope.block<2, 2>(2, 2) << cosine, sine, -sine, cosine;
        state.mean = slope.lazyProduct(state.mean).eval();
        slope.block<2, 1>(0, 4) =
            t * t * (ahead_slope * velocity + right_slope * to_right(velocity));
        slope.block<2, 1>(2, 4) = t * to_right(state.velocity());
        const state_matrix half = slope.lazyProduct(covariance);
        covariance = half.lazyProduct(slope.transpose());
        covariance(4, 4) += squared(turn_drift * limits.turn_rate) * span / limits.turn_time;
    } else {
        state.mean.head<2>() += t * state.velocity();
        covariance.topRows<2>() += t * covariance.middleRows<2>(2);
        covariance.leftCols<2>() += t * covariance.middleCols<2>(2);
        // The turn rate here is only what a turn would start from.
        state.mean[4] = 0.0;
        covariance.row(4).setZero();
        covariance.col(4).setZero();
        covariance(4, 4) = squared(first_turn_sigma * limits.turn_rate);
    }
    for (int axis = 0; axis < 2; ++axis) {
        covariance(axis, axis) += noise * span * t * t / 3;
        covariance(axis, axis + 2) += noise * span * t / 2;
        covariance(axis + 2, axis) += noise * span * t / 2;
        covariance(axis + 2, axis + 2) += noise * span;
    }
}

//! The covariance that has the given variances along the unit vector \p outward and across it.
Matrix2d oriented(const Vector2d& outward, double along, double across)
{
    const Vector2d right = to_right(outward);
    return along * outward * outward.transpose() + across * right * right.transpose();
}

//! An extended Kalman update in range, azimuth and range rate, which gives the likelihood.
double correct(estimate& state, const tracker_settings& settings, const measurement& target,
               bool with_rate)
{
    // It is linearised where the prediction and the target together put the object. The prediction
    // alone is too far off for a new track, after a gap, and near the radar.
    const double range_variance = squared(settings.range_sigma_m);
    const Matrix2d prior = state.covariance.topLeftCorner<2, 2>();
    const Matrix2d error =
        oriented(target.outward, range_variance, across_variance(settings, target.range));
    const Matrix2d blend = prior * (prior + error).inverse();
    const Vector2d pivot = state.position() + blend * (target.position() - state.position());
    const double range = pivot.norm(), arm = std::max(range, settings.range_sigma_m);
    const Vector2d outward = range > 0 ? Vector2d(pivot / range) : target.outward;
    const Vector2d right = to_right(outward);
    const double bearing_variance = std::abs(right.dot(blend * error * right)) / squared(arm);

    // The three errors are independent, so they are taken in one after another.
    double exponent = 0.0, volume = 1.0;
    const auto take = [&](const Vector2d& by_position, const Vector2d& by_velocity, double value,
                          double variance) {
        state_vector slope;
        slope << by_position, by_velocity, 0.0;
        const state_vector shared = state.covariance.lazyProduct(slope);
        const double total = slope.dot(shared) + variance, surprise = value - slope.dot(state.mean);
        state.mean += shared * (surprise / total);
        state.covariance -= shared.lazyProduct(shared.transpose()) / total;
        exponent += squared(surprise) / total;
        volume *= 2 * pi * std::max(total, 0.0);
    };
    const Vector2d none = Vector2d::Zero();
    const double off_axis = std::atan2(right.dot(target.outward), outward.dot(target.outward));
    // The terms in bearing_variance are of second order: what the linear forms leave out.
    take(outward, none, target.range, range_variance + squared(arm * bearing_variance) / 2);
    take(right, none, range * off_axis, across_variance(settings, range));
    if (with_rate) {
        const double crossing_variance = right.dot(state.covariance.block<2, 2>(2, 2) * right);
        take(right * (right.dot(state.velocity()) / arm), outward, target.rate,
             squared(settings.range_rate_sigma_mps) + bearing_variance * crossing_variance);
    }
    const double likelihood = std::exp(-exponent / 2) / std::sqrt(volume);
    return std::isfinite(likelihood) ? likelihood : 0.0;
}

} // namespace

agility::agility(const tracker_settings& settings, double speed)
{
    speed = std::max(speed, 0.2 * settings.max_speed_mps); // what is at rest may start to move
    acceleration =
        std::min(settings.max_acceleration_mps2, speed * settings.max_turn_deg_s * degree);
    turn_rate = acceleration / speed;
    turn_time = pi / 2 / turn_rate;
}

motion_filter::motion_filter(const tracker_settings& settings, const measurement& first)
    : d_time(first.time)
{
    const double fastest = squared(settings.max_speed_mps);
    const double rate = first.has_rate() ? first.rate : 0.0;
    // The unknown speeds are spread evenly, up to what the greatest speed leaves.
    const double across = std::max(fastest - squared(rate), 0.1 * fastest) / 3;
    const double along = first.has_rate()
                             ? squared(settings.range_rate_sigma_mps) +
                                   across * squared(settings.azimuth_sigma_deg * degree)
                             : across;
    estimate start;
    start.mean << first.position(), rate * first.outward, 0.0;
    start.covariance.setZero();
    start.covariance.topLeftCorner<2, 2>() = oriented(
        first.outward, squared(settings.range_sigma_m), across_variance(settings, first.range));
    start.covariance.block<2, 2>(2, 2) = oriented(first.outward, along, across);
    d_estimates.fill(start);
}

estimate motion_filter::mixture(const std::array<double, models>& weights) const
{
    estimate sum{state_vector::Zero(), state_matrix::Zero()};
    for (int each = 0; each < models; ++each)
        sum.mean += weights[each] * d_estimates[each].mean;
    for (int each = 0; each < models; ++each) {
        const state_vector apart = d_estimates[each].mean - sum.mean;
        sum.covariance +=
            weights[each] * (d_estimates[each].covariance + apart.lazyProduct(apart.transpose()));
    }
    return sum;
}

estimate motion_filter::combined() const
{
    return d_one_model ? d_estimates[manoeuvring] : mixture(d_weights);
}

void motion_filter::predict(const tracker_settings& settings, double time)
{
    // Over several looks a turn may begin or end, so the models are mixed along the way.
    const double seconds = time - d_time;
    const double looks = d_one_model ? 1.0 : std::round(seconds / settings.look_s);
    const int steps = static_cast<int>(std::clamp<double>(looks, 1, most_steps));
    for (int each = 0; each < steps; ++each)
        step(settings, seconds / steps);
    d_time = time;
}

void motion_filter::step(const tracker_settings& settings, double seconds)
{
    Vector2d velocity = Vector2d::Zero();
    for (int each = 0; each < models; ++each)
        velocity += d_weights[each] * d_estimates[each].velocity();
    const agility limits(settings, velocity.norm());

    if (!d_one_model) {
        std::array<double, models> leaves{}, weights{};
        for (int from = 0; from < models; ++from) // never 0, so that no model's weight is
            leaves[from] = std::clamp(
                -std::expm1(-std::abs(seconds) / (mean_stay[from] * limits.turn_time)), 1e-9, 0.5);
        std::array<estimate, models> mixed;
        for (int to = 0; to < models; ++to) {
            std::array<double, models> shares{};
            for (int from = 0; from < models; ++from) {
                shares[from] = d_weights[from] * (from == to ? 1 - leaves[from]
                                                             : leaves[from] * next_model[from][to]);
                weights[to] += shares[from];
            }
            for (double& share : shares)
                share /= weights[to];
            mixed[to] = mixture(shares);
        }
        d_estimates = mixed;
        d_weights = weights;
    }
    const double lasts = limits.turn_time / 4; // how long an acceleration is taken to hold
    for (int each = d_one_model ? manoeuvring : 0; each < models; ++each) {
        const double share = d_one_model ? first_noise_share : noise_share[each];
        advance(d_estimates[each], each == turning, squared(share * limits.acceleration) * lasts,
                limits, seconds);
    }
}

double motion_filter::update(const tracker_settings& settings, const measurement& target,
                             bool with_rate)
{
    if (d_one_model) {
        const double likelihood = correct(d_estimates[manoeuvring], settings, target, with_rate);
        d_estimates[straight] = d_estimates[turning] = d_estimates[manoeuvring];
        d_weights = first_weights;
        d_one_model = false;
        return likelihood;
    }
    double likelihood = 0.0;
    for (int each = 0; each < models; ++each) {
        d_weights[each] *= correct(d_estimates[each], settings, target, with_rate);
        likelihood += d_weights[each];
    }
    for (double& weight : d_weights)
        weight /= likelihood;
    return likelihood;
}

} // namespace gr::gpuradar::tracking
