// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/doppler_response.h"

#include "dsp/doppler_noise.h"
#include "dsp/fourier.h"

#include <algorithm>
#include <array>

namespace gr::gpuradar::plots {

namespace {

// Appends |Σ taps[n]·exp(j2π·n·point/points)| for every point.
template <typename Iterator>
void append_gains(Iterator first, Iterator last, int points, std::vector<float>& gains)
{
    const complex_taps response = design::spectrum({first, last}, points);
    for (int point = 0; point < points; ++point)
        gains.push_back(
            static_cast<float>(std::sqrt(std::norm(response[(points - point) % points]))));
}

// Whether the filters combine more than one pulse, as measuring Doppler needs. Weights too small to
// show in a float32 map don't count.
bool weighs_several_pulses(const doppler_filters& filters)
{
    if (!filters.bank.empty())
        return filters.bank.size() > static_cast<size_t>(filters.bins);
    return std::count_if(filters.window.begin(), filters.window.end(),
                         [](double weight) { return std::abs(weight) > 1e-3; }) != 1;
}

} // namespace

doppler_response::doppler_response(const doppler_filters& filters, int points)
    : d_bins(std::max(filters.bins, 1)), d_points(points),
      d_tells_doppler(d_bins > 2 && weighs_several_pulses(filters)), d_noise(d_bins, 1.0F)
{
    if (filters.bins == 0 || (filters.window.empty() && filters.bank.empty()))
        return;
    design::doppler_noise noise(filters);
    for (int bin = 0; bin < d_bins; ++bin)
        d_noise[row_of(bin)] = std::max<float>(1e-30F, noise.covariance(bin, bin).real());
    d_tones.resize(d_bins);
    constexpr int most_kept_bins = 256;
    d_leakages.assign(d_bins <= most_kept_bins ? d_bins * d_bins : 0, NAN);
    for (int bin = -(d_bins / 2); bin < d_bins - d_bins / 2; ++bin)
        d_centres.push_back(static_cast<int>(std::lround(1.0 * bin * points / d_bins)));
    append_gains(filters.canceller.begin(), filters.canceller.end(), points, d_canceller);
    if (filters.bank.empty()) {
        append_gains(filters.window.begin(), filters.window.end(), points, d_window);
        if (filters.mean_removed) {
            d_spectrum = design::spectrum({filters.window.begin(), filters.window.end()}, points);
            const std::complex<double> sum = d_spectrum[0];
            for (std::complex<double>& value : d_spectrum)
                value /= sum;
            d_bent_bins = 3 * noise.oversampling();
        }
        find_fft_tones();
    } else {
        const auto pulses = static_cast<ptrdiff_t>(filters.bank.size() / d_bins);
        for (auto row = filters.bank.begin(); filters.bank.end() - row >= pulses; row += pulses)
            append_gains(row, row + pulses, points, d_bank);
        find_bank_tones();
    }
}

float doppler_response::gain(int row, int point) const
{
    if (!d_spectrum.empty()) {
        const auto at = [this](int offset) { return d_spectrum[offset & (d_points - 1)]; };
        const int centre = d_centres[row];
        return d_window[0] *
               static_cast<float>(std::abs(at(centre - point) - at(-point) * at(centre)));
    }
    return d_canceller[point] * (d_bank.empty()
                                     ? d_window[(point - d_centres[row]) & (d_points - 1)]
                                     : d_bank[static_cast<size_t>(row) * d_points + point]);
}

// Keeps `points` as the tones that can peak in `row`, except those deep in a notch. Such a target
// would have to be so strong that its sidelobes explained every other peak.
void doppler_response::keep_tones(int row, const std::vector<int>& points)
{
    float most = 0.0F;
    for (const int point : points)
        most = std::max(most, gain(row, point));
    for (const int point : points)
        if (gain(row, point) > 0.1F * most)
            d_tones[row].push_back({point, 1 / gain(row, point)});
}

void doppler_response::find_fft_tones()
{
    for (int row = 0; row < d_bins; ++row) {
        std::vector<int> points;
        // Without the mean, a slower target's peak is pushed outwards.
        const int bin = row - d_bins / 2;
        const int slower =
            is_bent(bin) && bin != 0 ? std::min(8 * std::abs(bin) - 1, 8 * d_bent_bins / 3 + 4) : 4;
        for (int eighths = bin > 0 ? -slower : -4; eighths <= (bin < 0 ? slower : 4); ++eighths) {
            const auto offset = static_cast<int>(std::lround(eighths / 8.0 * d_points / d_bins));
            points.push_back((d_centres[row] + offset) & (d_points - 1));
        }
        keep_tones(row, points);
    }
}

// Finds the tones that can peak in each row of a FIR bank. It searches all frequencies, because
// filters in a clutter notch peak beside it, not where they are tuned.
void doppler_response::find_bank_tones()
{
    d_best.resize(d_points);
    for (int row = 0; row < d_bins; ++row)
        for (int point = 0; point < d_points; ++point)
            d_best[point] = std::max(d_best[point], gain(row, point));
    for (int row = 0; row < d_bins; ++row) {
        std::vector<int> points{0};
        for (int point = 0; point < d_points; ++point) {
            if (gain(row, point) > gain(row, points[0]))
                points[0] = point;
            if (gain(row, point) >= 0.95F * d_best[point])
                points.push_back(point);
        }
        keep_tones(row, points);
    }
}

float doppler_response::leakage(int peak, const doppler_response& other, int bin,
                                double moved) const
{
    if (d_tones.empty() || other.d_tones.empty())
        return peak == bin ? 1.0F : 0.0F;
    const int row = other.row_of(bin);
    const int own = row_of(peak);
    float unkept = NAN;
    const bool is_kept = &other == this && moved == 0 && !d_leakages.empty();
    float& most = is_kept ? d_leakages[own * d_bins + row] : unkept;
    if (!std::isnan(most))
        return most;
    const auto points = static_cast<int>(std::lround(moved * d_points));
    most = 0.0F;
    for (const tone& target : d_tones[own])
        most = std::max(most, other.gain(row, (target.point + points) & (d_points - 1)) *
                                  target.inverse_gain);
    return most;
}

double doppler_response::fitted_bin(const detection& peak) const
{
    const std::array powers{peak.neighbours[2], peak.power, peak.neighbours[3]};
    const double step = 1.0 * d_bins / d_points;
    const int centre = d_centres[row_of(peak.doppler_bin)];
    const auto likeness = [&](int point) {
        double product = 0.0;
        double energy = 1e-30;
        for (int i = 0; i < 3; ++i) {
            const double amplitude =
                powers[i] < 0 ? 0.0F : bin_gain(peak.doppler_bin + i - 1, point & (d_points - 1));
            product += amplitude * std::sqrt(std::max(powers[i], 0.0F));
            energy += amplitude * amplitude;
        }
        return product * product / energy;
    };
    // Only on the peak's side of zero, where no tone passes.
    const int sign = centre < 0 ? -1 : 1;
    const auto reach = static_cast<int>(d_bent_bins / step / 3);
    int best = centre;
    for (int point = std::max(sign * centre - reach, 1); point <= sign * centre + reach; ++point)
        if (likeness(sign * point) > likeness(best))
            best = sign * point;
    const double before = likeness(best - 1), after = likeness(best + 1);
    const double bend = before - 2 * likeness(best) + after;
    const bool is_inside = std::abs(best) > 1 && bend < 0;
    return (best + (is_inside ? std::clamp((before - after) / (2 * bend), -0.5, 0.5) : 0.0)) * step;
}

float doppler_response::neighbour_gain() const
{
    if (d_window.empty() || d_bins < 2)
        return 0.0F;
    const float ratio = d_window[std::lround(1.0 * d_points / d_bins)] / d_window[0];
    return ratio * ratio;
}

} // namespace gr::gpuradar::plots
