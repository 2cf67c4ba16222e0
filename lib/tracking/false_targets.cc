// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/false_targets.h"

namespace gr::gpuradar::tracking {
namespace {

constexpr size_t looks_remembered = 16;
constexpr size_t targets_enough = 2000; // with so many, older looks are forgotten sooner
constexpr int neighbours = 8;
constexpr double fewest_per_look = 0.01;

} // namespace

void false_targets::add_look(std::vector<measurement> left_over)
{
    d_count += left_over.size();
    d_looks.push_back(std::move(left_over));
    while (d_looks.size() > looks_remembered ||
           d_count - d_looks.front().size() >= targets_enough) {
        d_count -= d_looks.front().size();
        d_looks.pop_front();
    }
    std::vector<point_tree::point> points;
    points.reserve(d_count);
    d_rates = {};
    d_with_rate = 0;
    d_farthest = 0.0;
    for (const auto& look : d_looks) {
        for (const measurement& each : look) {
            points.push_back({{each.position().x(), each.position().y(), 0.0}, 0});
            d_farthest = std::max(d_farthest, each.range);
            if (each.has_rate()) {
                ++d_rates[bin_of(each.rate)];
                ++d_with_rate;
            }
        }
    }
    d_tree = point_tree(std::move(points));
}

double false_targets::counted_per_look() const
{
    return std::max<double>(d_count, 1) / std::max<double>(d_looks.size(), 1);
}

double false_targets::per_look() const
{
    return std::max(d_settings.false_targets_per_look.value_or(counted_per_look()),
                    fewest_per_look);
}

double false_targets::density(const measurement& target) const
{
    const double cell =
        2 * pi * d_settings.range_sigma_m * std::sqrt(across_variance(d_settings, target.range));
    if (d_count < neighbours) // too few to tell one place from another
        return per_look() / std::max(pi * squared(std::max(d_farthest, target.range)), 100 * cell);

    const Eigen::Vector2d centre = target.position();
    std::array<double, neighbours> nearest; // squared distances, rising
    nearest.fill(std::numeric_limits<double>::infinity());
    d_tree.search(
        centre,
        [&](const point_tree::box& box) {
            const Eigen::Vector2d outside =
                (centre - box.middle.head<2>()).cwiseAbs() - box.half.head<2>();
            return outside.cwiseMax(0.0).squaredNorm() < nearest.back();
        },
        [&](const point_tree::point& point) {
            double distance = (point.at.head<2>() - centre).squaredNorm();
            if (distance < nearest.back())
                for (double& each : nearest)
                    if (distance < each)
                        std::swap(distance, each);
        });
    // One less than the count makes the estimate unbiased.
    return per_look() * (neighbours - 1) / d_count / std::max(pi * nearest.back(), cell);
}

int false_targets::bin_of(double rate) const
{
    const double bin = (rate / d_settings.max_speed_mps + 1) / 2 * rate_bins;
    return static_cast<int>(std::clamp(bin, 0.0, rate_bins - 1.0));
}

double false_targets::rate_density(double rate) const
{
    // A floor under every bin keeps a rate that chance has left out from looking certain.
    const double floor = 2.0 + 0.5 * d_with_rate / rate_bins;
    const double share = (d_rates[bin_of(rate)] + floor) / (d_with_rate + floor * rate_bins);
    return share * rate_bins / (2 * d_settings.max_speed_mps);
}

} // namespace gr::gpuradar::tracking
