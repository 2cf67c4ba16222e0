// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/spikes.h"

#include "dsp/noise_model.h"
#include "dsp/tables.h"

namespace gr::gpuradar::engine {

namespace {

// Two Gaussian cells with a correlation of ρ pass rung 1 together about |ρ|⁴ of the time.
float both_sides(std::complex<double> correlation)
{
    return static_cast<float>(2 * std::pow(std::norm(correlation), 2));
}

} // namespace

spike_rule::spike_rule(const cfar_spec& spec)
    : shape(spec.input), strips(strip_of(shape.cells - 1) + 1), range_clump(1.0F),
      doppler_clump(1.0F), levels{}, slopes{}
{
    // A lane has either the whole row or more than this much of it, so all lanes agree.
    const int long_row = far_strips * strip_cells;
    row_reach = std::min(parts_of(16 * long_row, std::min(shape.cells, long_row)), 256);

    const design::cfar_multipliers& usual = spec.multipliers;
    int row = 0; // the searched one with the most noise
    const auto gain = [&](int index) {
        return std::isinf(usual.multiplier[size_t{1} * index * usual.clippings])
                   ? 0.0F
                   : usual.row_gain[index];
    };
    for (int other = 1; other < shape.rows; ++other)
        row = gain(other) > gain(row) ? other : row;
    const size_t whole = size_t{1} * row * usual.clippings + usual.clippings / 2;
    const float tenth = spec.rungs->tenth.multiplier[whole];
    log_step = std::log(spec.rungs->hundredth.multiplier[whole] / tenth);
    usual_rung = std::log(usual.multiplier[whole] / tenth) / log_step;
    for (int level = 0; level < level_counts::levels; ++level) {
        levels[level] = std::exp(log_step * static_cast<float>(level_counts::rung(level) - 1));
        slopes[level] = 16 / log_step / levels[level];
    }

    const complex_taps in_range = design::range_correlation(spec.input.range, strip_cells);
    for (int lag = 1; lag < std::min(strip_cells, shape.cells); ++lag)
        range_clump += both_sides(in_range[lag]);
    const auto covariance = [&](int first, int second) {
        const int bin = shape.first_bin + row;
        return design::doppler_covariance(spec.input.doppler, bin + first, bin + second);
    };
    for (int lag = 1; lag <= std::min(16, (spec.input.doppler.bins - 1) / 2); ++lag)
        if (const double powers = std::abs(covariance(0, 0) * covariance(lag, lag)); powers > 0)
            doppler_clump += both_sides(covariance(0, lag) / std::sqrt(powers));
}

std::vector<float> spike_scales(const cfar_spec& spec)
{
    std::vector<float> scales = spec.multipliers.multiplier;
    for (size_t i = 0; i < scales.size(); ++i)
        scales[i] = std::isinf(scales[i]) ? 0.0F : scales[i] / spec.rungs->hundredth.multiplier[i];
    return scales;
}

} // namespace gr::gpuradar::engine
