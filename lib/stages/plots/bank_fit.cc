// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/bank_fit.h"

#include <cmath>

namespace gr::gpuradar::plots {

namespace {

constexpr double model_error = 0.003; // of the peak's amplitude: no real echo is one pure tone
constexpr double most_excess = 12;    // of χ² from an outer bin, which may hold another target
constexpr double confidence = 0.98;

} // namespace

bank_fit::bank_fit(const doppler_response& bank, int pulses)
    : d_bank(bank), d_resolution(1.0 * bank.points() / std::min(pulses, bank.bins())),
      d_points(bank.bins())
{
    for (int bin = 0; bin < bank.bins(); ++bin)
        for (int point = 0; point < bank.points(); ++point)
            if (std::max({bank.bin_gain(bin - 1, point), bank.bin_gain(bin, point),
                          bank.bin_gain(bin + 1, point)}) >= 0.7F * bank.best_gains()[point])
                d_points[bank.row_of(bin)].push_back(point);
}

void bank_fit::read(const peak& top, float noise)
{
    const detection& cell = *top.cell;
    const auto add = [&](int rows_on, float power) {
        const int bins = d_bank.bins();
        if (power < 0 || 2 * rows_on > bins || -2 * rows_on >= bins) // off the map, or read twice
            return;
        const int bin = cell.doppler_bin + rows_on;
        const double variance =
            0.5 * noise * d_bank.noise_gain(bin) / d_bank.noise_gain(cell.doppler_bin) +
            model_error * model_error * top.power;
        d_readings.push_back({bin, std::sqrt(power), 1 / variance});
    };
    d_readings.clear();
    add(0, top.power);
    add(-1, cell.neighbours[2]);
    add(1, cell.neighbours[3]);
    d_fitted = d_readings.size();
    for (int index = 0; top.survey != nullptr && index < design::survey_powers::beside; ++index)
        add(design::survey_powers::rows_to(index), top.survey->powers.column[index]);
}

// Fits the best tone from `point` to the next. Gains are linear between the two: g + part·d.
bank_fit::trial bank_fit::try_from(int point) const
{
    std::array<double, 3 + design::survey_powers::beside> g{}, d{};
    double gg = 1e-300, gd = 0.0, dd = 0.0, xg = 0.0, xd = 0.0;
    for (size_t i = 0; i < d_readings.size(); ++i) {
        const auto& [bin, x, weight] = d_readings[i];
        g[i] = d_bank.bin_gain(bin, point);
        d[i] = d_bank.bin_gain(bin, (point + 1) % d_bank.points()) - g[i];
        const double w = i < d_fitted ? weight : 0.0;
        gg += w * g[i] * g[i];
        gd += w * g[i] * d[i];
        dd += w * d[i] * d[i];
        xg += w * x * g[i];
        xd += w * x * d[i];
    }
    const auto energy = [&](double part) { return gg + part * (2 * gd + part * dd); };
    const auto match = [&](double part) { return (xg + part * xd) / std::sqrt(energy(part)); };
    double part = (xd * gg - xg * gd) / (xg * dd - xd * gd);
    if (!(part >= 0 && part <= 1))
        part = match(1) > match(0) ? 1.0 : 0.0;
    const double amplitude = (xg + part * xd) / energy(part);
    double misfit = 0.0;
    for (size_t i = 0; i < d_readings.size(); ++i) {
        const double excess = d_readings[i].amplitude - amplitude * (g[i] + part * d[i]);
        const double cost = d_readings[i].weight * excess * excess;
        misfit += i >= d_fitted && excess > 0 ? std::min(cost, most_excess) : cost;
    }
    const double turning = (gg * dd - gd * gd) / energy(part);
    return {point + part, misfit, amplitude * amplitude * std::max(turning, 0.0), 0.0};
}

bank_fit::result bank_fit::operator()(const peak& top, float noise)
{
    read(top, noise);
    d_trials.clear();
    for (const int point : d_points[d_bank.row_of(top.cell->doppler_bin)])
        if (const trial tried = try_from(point); std::isfinite(tried.misfit + tried.sharpness))
            d_trials.push_back(tried);
    result found{NAN, {}};
    found.tones.fill(-1);
    if (d_trials.empty())
        return found;

    double least = INFINITY;
    for (const trial& tried : d_trials)
        least = std::min(least, tried.misfit);
    // If nothing fits, the echo is spread in Doppler, and that counts as more noise.
    const double spread = std::max(1.0, least / static_cast<double>(d_readings.size()));
    double total = 0.0;
    for (trial& tried : d_trials) {
        // A target in the notch must be stronger to show as much, and such targets are rarer.
        const double prior =
            std::sqrt(d_bank.best_gains()[std::lround(tried.point) % d_bank.points()]);
        const double width = std::min(1.0, std::sqrt(2 * M_PI * spread / tried.sharpness));
        total += tried.chance = prior * width * std::exp((least - tried.misfit) / spread / 2);
    }
    const double best =
        std::max_element(d_trials.begin(), d_trials.end(), [](auto& one, auto& other) {
            return one.chance < other.chance;
        })->point;

    const double deviation = std::sqrt(spread / d_readings[0].weight / top.power);
    const double tolerance = d_resolution * std::min(0.25 + 3 * deviation, 1.0);
    double close = 0.0;
    double so_far = 0.0;
    size_t picked = 0;
    for (const trial& tried : d_trials) {
        if (std::abs(std::remainder(tried.point - best, d_bank.points())) <= tolerance)
            close += tried.chance;
        so_far += tried.chance / total * found.tones.size();
        for (; picked < found.tones.size() && so_far > picked + 0.5; ++picked)
            found.tones[picked] = static_cast<int>(std::lround(tried.point) % d_bank.points());
    }
    if (close > confidence * total)
        found.bin = best * d_bank.bins() / d_bank.points();
    return found;
}

} // namespace gr::gpuradar::plots
