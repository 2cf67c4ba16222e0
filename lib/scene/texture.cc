// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/texture.h"

#include "scene/random.h"

#include <algorithm>
#include <cmath>

namespace gr::gpuradar::simulation {

namespace {

// A gamma value of unit mean, by Marsaglia and Tsang's method for a shape that is 1 higher.
double gamma_value(double shape, random_stream& random)
{
    const double scale = shape + 2.0 / 3;
    for (;;) {
        float normal = 0.0F;
        random.add_gaussian(&normal, 1, 1.0F);
        const double root = 1 + normal / std::sqrt(9 * scale);
        const double cube = root * root * root;
        if (cube > 0.0 &&
            std::log(random.uniform()) < normal * normal / 2 + scale * (1 - cube + std::log(cube)))
            return scale * cube * std::pow(random.uniform(), 1 / shape) / shape;
    }
}

// The reciprocal of a positive stable value of index a, by Kanter's method. Times an exponential
// power, it exceeds x with a chance of exp(−xᵃ).
double inverse_stable_value(double index, random_stream& random)
{
    const double angle = M_PI * random.uniform();
    const double exponential = -std::log(random.uniform());
    return std::pow(std::sin(angle), 1 / index) / std::sin(index * angle) *
           std::pow(exponential / std::sin((1 - index) * angle), (1 - index) / index);
}

} // namespace

texture::texture(const scene& shown, size_t index, double resolution_m)
    : d_seed(shown.seed), d_index(index)
{
    const clutter& patch = shown.clutters[index];
    const double width = patch.texture_deg.value_or(shown.beamwidth_deg.value_or(360));
    d_kind = distribution_of(patch, index);
    d_shape = *patch.shape;
    d_length_m = patch.texture_m.value_or(resolution_m);
    d_patches = std::max(std::round(360 / width), 1.0);
    d_renewals = patch.texture_s ? 1 / *patch.texture_s : 0.0;
    d_weibull_mean = std::tgamma(1 + 2 / d_shape);
}

double texture::at(double range_m, double azimuth_deg, double time_s) const
{
    constexpr double edge = 0.382; // keeps rings' edges away from samples, which would round anyhow
    const auto whole = [](double value) {
        return static_cast<uint64_t>(static_cast<int64_t>(std::floor(value)));
    };
    // Each ring's patches begin at an azimuth and a time of their own, so no CPI sees all change.
    random_stream ring(d_seed, whole(range_m / d_length_m + edge), random_use::texture, d_index);
    const double turns = azimuth_deg / 360 + ring.uniform();
    const uint64_t patch = whole((turns - std::floor(turns)) * d_patches);
    const uint64_t epoch = whole(time_s * d_renewals + ring.uniform());
    random_stream random(ring.word(), patch, random_use::texture, epoch);
    return d_kind == distribution_kind::k
               ? gamma_value(d_shape, random)
               : inverse_stable_value(d_shape / 2, random) / d_weibull_mean;
}

} // namespace gr::gpuradar::simulation
