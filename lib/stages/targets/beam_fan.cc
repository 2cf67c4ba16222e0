// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/targets/beam_fan.h"

#include "stages/targets/echo.h"

#include <Eigen/Dense>

#include <algorithm>
#include <numeric>

namespace gr::gpuradar::targets {

namespace {

constexpr double radian = 180 / M_PI;
constexpr double untapered_sidelobe = 0.22;
constexpr double array_errors = 0.03;  // the sidelobes that a real array's errors leave
constexpr double plot_threshold = 4.5; // the amplitude, over the noise's, that gives a plot
constexpr double fitted_widths = 3;    // on each side of a peak

double interpolated(const std::vector<double>& table, double place)
{
    const size_t below = std::min(static_cast<size_t>(place), table.size() - 2);
    return table[below] +
           (table[below + 1] - table[below]) * std::min(place - static_cast<double>(below), 1.0);
}

//! The least step between different values, or 1 if there is none.
double least_step(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    double least = 1.0;
    for (size_t i = 1; i < values.size(); ++i)
        if (values[i] > values[i - 1] + 1e-6)
            least = std::min(least, values[i] - values[i - 1]);
    return least;
}

} // namespace

beam_fan::beam_fan(const layout& plots, double beamwidth_deg)
{
    constexpr int steps_a_width = 64;
    constexpr double most_steps = 1 << 16;
    for (int beam = 0; beam < plots.searched; ++beam)
        d_sines.push_back(std::sin(plots.beam_angles_deg.at(beam) / radian));
    const real_taps& taper = plots.beam_taper;
    const auto elements = static_cast<double>(taper.size());
    if (!taper.empty())
        d_width = 0.886 / (elements * plots.beam_spacing);
    else
        d_width = beamwidth_deg > 0 ? beamwidth_deg / radian : 1.25 * least_step(d_sines);
    d_step = std::clamp(d_width / steps_a_width, 2 / most_steps, 0.01);

    const double sum = std::accumulate(taper.begin(), taper.end(), 0.0);
    d_gain.resize(static_cast<size_t>(2 / d_step) + 2);
    for (size_t i = 0; i < d_gain.size(); ++i) {
        const double offset = static_cast<double>(i) * d_step;
        d_gain[i] = taper.empty() ? std::exp(-2 * M_LN2 * squared(offset / d_width)) : 0.0;
        for (size_t n = 0; n < taper.size(); ++n)
            d_gain[i] += taper[n] / sum *
                         std::cos(2 * M_PI * plots.beam_spacing * offset *
                                  (static_cast<double>(n) - (elements - 1) / 2));
    }
    const auto half =
        std::find_if(d_gain.begin(), d_gain.end(), [](double each) { return each < M_SQRT1_2; });
    d_width = 2 * d_step * static_cast<double>(half - d_gain.begin());

    // A real array's nulls aren't where they are designed, so the envelope fills them.
    const auto reach = static_cast<int>(d_width / d_step);
    const auto size = static_cast<int>(d_gain.size());
    for (int i = 0; i < size; ++i) {
        double level = taper.empty() ? untapered_sidelobe : array_errors;
        for (int other = std::max(i - reach / 8, 0); other < std::min(i + reach, size); ++other)
            level = std::max(level, std::abs(d_gain[other]));
        d_envelope.push_back(level);
    }
}

double beam_fan::width_deg() const { return d_width * radian; }

int beam_fan::nearest_beam(double sine) const
{
    const auto nearer = [&](double a, double b) { return std::abs(a - sine) < std::abs(b - sine); };
    return static_cast<int>(std::min_element(d_sines.begin(), d_sines.end(), nearer) -
                            d_sines.begin());
}

double beam_fan::gain(double offset) const
{
    return interpolated(d_gain, std::abs(offset) / d_step);
}

double beam_fan::envelope(double offset) const
{
    return interpolated(d_envelope, std::abs(offset) / d_step);
}

//! The most that the \p known sources can give the beam at \p sine.
double beam_fan::explained(const std::vector<source>& known, double sine) const
{
    double sum = 0.0;
    for (const source& each : known)
        sum += each.amplitude * envelope(sine - each.sine);
    return sum;
}

//! The least-squares source near the beam at \p centre. A beam without a plot is under \p floor.
beam_fan::source beam_fan::one_source(const std::vector<sample>& near, double centre,
                                      double floor) const
{
    constexpr int steps = 12;
    constexpr double masked = 0.5; // a beam may also lack its plot as another object masks it
    source best{centre, 0.0};
    double least = INFINITY;
    for (const double reach : {d_width, d_width / steps, d_width / steps / steps}) {
        const double middle = best.sine;
        for (int step = -steps; step <= steps; ++step) {
            const double sine = std::clamp(middle + reach * step / steps, -1.0, 1.0);
            double along = 0.0, norm = 1e-12;
            for (const sample& each : near) {
                const double seen = each.amplitude > 0 ? std::abs(gain(each.sine - sine)) : 0.0;
                along += seen * each.amplitude;
                norm += seen * seen;
            }
            // Where the beams leave a choice, the slight first term takes the nearest angle.
            double misfit = squared(0.1 * floor * (sine - centre) / d_width);
            for (const sample& each : near) {
                const double expected = along / norm * std::abs(gain(each.sine - sine));
                misfit += squared(each.amplitude > 0
                                      ? expected - each.amplitude
                                      : masked * std::clamp(expected - floor, 0.0, 5 * floor));
            }
            if (misfit < least) {
                least = misfit;
                best = {sine, along / norm};
            }
        }
    }
    return best;
}

//! The pair that fits best, at any relative phase. A beam's power is linear in the two sources'
//! powers and in their cross term.
std::vector<beam_fan::source> beam_fan::two_sources(const std::vector<sample>& near,
                                                    double centre) const
{
    std::vector<source> best;
    double least = INFINITY;
    const auto consider = [&](double first, double second) {
        if (std::max(std::abs(first), std::abs(second)) > 1 || std::abs(first - second) < d_width)
            return;
        Eigen::Matrix3d normal = 1e-6 * Eigen::Matrix3d::Identity();
        Eigen::Vector3d along = Eigen::Vector3d::Zero();
        for (const sample& each : near) {
            const double a = gain(each.sine - first), b = gain(each.sine - second);
            const Eigen::Vector3d terms(a * a, b * b, 2 * a * b);
            normal += terms * terms.transpose();
            along += terms * squared(each.amplitude);
        }
        const Eigen::Vector3d powers = normal.inverse() * along;
        if (powers[0] <= 0 || powers[1] <= 0)
            return;
        const double most = std::sqrt(powers[0] * powers[1]);
        const double cross = std::clamp(powers[2], -most, most);
        double misfit = 0.0;
        for (const sample& each : near) {
            const double a = gain(each.sine - first), b = gain(each.sine - second);
            const double power = powers[0] * a * a + powers[1] * b * b + 2 * cross * a * b;
            misfit += squared(std::sqrt(std::max(power, 0.0)) - each.amplitude);
        }
        if (misfit < least) {
            least = misfit;
            best = {{first, std::sqrt(powers[0])}, {second, std::sqrt(powers[1])}};
        }
    };
    constexpr int steps = 8; // in a beamwidth
    const double step = d_width / steps;
    for (int first = -steps; first <= steps; ++first)
        for (int second = -3 * steps; second <= 3 * steps; ++second)
            consider(centre + first * step, centre + second * step);
    const std::vector<source> coarse = best;
    for (int first = -steps; first <= steps && !coarse.empty(); ++first)
        for (int second = -steps; second <= steps; ++second)
            consider(coarse[0].sine + first * step / steps, coarse[1].sine + second * step / steps);
    return best;
}

std::vector<beam_fan::source> beam_fan::sources(const std::vector<double>& amplitudes,
                                                double noise) const
{
    constexpr double margin = 1.5;    // over the envelope
    constexpr double tolerance = 0.1; // of a source's amplitude, in any beam
    constexpr size_t pairs_beams = 5; // as many as a pair has unknowns
    std::vector<size_t> order(amplitudes.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return amplitudes[a] > amplitudes[b]; });
    std::vector<source> found;
    std::vector<sample> main_lobe, near;
    for (const size_t peak : order) {
        const double centre = d_sines[peak];
        if (!found.empty() && amplitudes[peak] <= margin * explained(found, centre) + 3 * noise)
            continue;
        main_lobe.clear();
        near.clear();
        for (size_t beam = 0; beam < d_sines.size(); ++beam) {
            const double widths = std::abs(d_sines[beam] - centre) / d_width;
            if (widths <= fitted_widths)
                near.push_back({d_sines[beam], amplitudes[beam]});
            if (widths <= 1.3)
                main_lobe.push_back(near.back());
        }
        std::vector<source> added{one_source(main_lobe, centre, plot_threshold * noise)};
        const auto is_too_strong = [&](const sample& each) {
            return each.amplitude > explained(found, each.sine) + explained(added, each.sine) +
                                        tolerance * added[0].amplitude + 3 * noise;
        };
        if (near.size() >= pairs_beams && std::any_of(near.begin(), near.end(), is_too_strong))
            if (std::vector<source> pair = two_sources(near, centre); !pair.empty())
                added = pair;
        for (const source& each : added)
            if (std::none_of(found.begin(), found.end(), [&](const source& known) {
                    return std::abs(known.sine - each.sine) < 0.8 * d_width;
                }))
                found.push_back(each);
    }
    return found;
}

} // namespace gr::gpuradar::targets
