// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/spread.h"

#include "dsp/fourier.h"
#include "stages/plots/interpolation.h"

#include <numeric>

namespace gr::gpuradar::plots {

namespace {

std::array<doppler_response, 2> doppler_responses(const layout& map)
{
    // A FIR bank's notch has fine detail, which takes many points even if the bins are few.
    const int least = map.doppler.bank.empty() ? 1 : 64;
    const int finest =
        std::max({least, map.pulses_per_cpi, map.doppler.bins, map.clutter_map_doppler.bins});
    const auto points = static_cast<int>(design::power_of_two_from(size_t{8} * finest));
    return {{{map.doppler, points}, {map.clutter_map_doppler, points}}};
}

float lobe_drop(const doppler_response& doppler)
{
    return doppler.neighbour_gain() > 0 ? drop(1.0F, doppler.neighbour_gain()) : 0.0F;
}

} // namespace

spread::spread(const layout& map) : d_range(map), d_doppler(doppler_responses(map))
{
    if (design::partial_echoes::exist(map.range))
        d_partial.emplace(map, d_range.reach());
    for (size_t index = 0; index < d_fits.size(); ++index)
        if (d_doppler[index].is_bank())
            d_fits[index].emplace(d_doppler[index], map.pulses_per_cpi);
    const real_taps& window = map.doppler.window;
    if (!design::is_unfolded(map) || window.empty())
        return;
    d_bands.emplace(map);
    d_smear_reach = static_cast<int>(std::abs(d_bands->walk(map.rows)) / 2) + 2;
    d_crest = static_cast<float>(*std::max_element(window.begin(), window.end()) * window.size() /
                                 std::accumulate(window.begin(), window.end(), 0.0));
    d_bins_for_cell = 1.0 * map.doppler.bins / map.pulses_per_cpi;
}

std::array<float, 2> spread::lobe_drops() const
{
    return {lobe_drop(d_doppler[0]), lobe_drop(d_doppler[1])};
}

double spread::doppler_bin(const peak& top, float noise)
{
    const detection& cell = *top.cell;
    const doppler_response& filters = d_doppler[map_of(cell)];
    std::optional<bank_fit>& fit = d_fits[map_of(cell)];
    if (!filters.tells_doppler())
        return NAN;
    const double bin = fit ? (*fit)(top, noise).bin
                       : filters.is_bent(cell.doppler_bin)
                           ? filters.fitted_bin(cell)
                           : cell.doppler_bin + double{doppler_offset(cell, lobe_drop(filters))};
    if (is_unfolded())
        return bin;
    const int bins = filters.bins();
    return 2 * bin < -bins ? bin + bins : 2 * bin >= bins ? bin - bins : bin;
}

source spread::source_of(const peak& top)
{
    const detection& cell = *top.cell;
    source made{cell.range_cell, cell.doppler_bin,      std::sqrt(top.power),
                map_of(cell),    d_range.ringing(cell), {}};
    if (std::optional<bank_fit>& fit = d_fits[made.map])
        made.tones = (*fit)(top, cell.noise).tones;
    if (d_partial)
        made.levels = d_partial->around(cell.range_cell);
    return made;
}

float spread::along(const source& from, int64_t cell) const
{
    const int64_t after = cell - from.cell;
    if (from.levels == nullptr || std::abs(after) > d_range.reach())
        return d_range.at(after, from.ringing);
    return (*from.levels)[after + d_range.reach()];
}

// The most that a target leaks into a Doppler bin, as an amplitude over its peak's. leakage()
// leaves out targets deep in a notch, so the tones that the fit found are tried too.
float spread::across(const source& from, int sign, size_t map, int bin) const
{
    const doppler_response& own = d_doppler[from.map];
    float most = own.leakage(sign * from.bin, d_doppler[map], bin);
    if (from.tones && sign > 0)
        for (const int point : *from.tones)
            if (point >= 0 && own.bin_gain(from.bin, point) > 0)
                most = std::max(most, d_doppler[map].bin_gain(bin, point) /
                                          own.bin_gain(from.bin, point));
    return most;
}

// A target that crosses cells is in each for a part of the CPI. So it is weaker, and spreads over
// as many Doppler resolutions as it crosses cells.
float spread::smeared(const source& from, int sign, const detection& cell, double cells) const
{
    const auto half = static_cast<int>(std::ceil(cells / 2));
    float most = 0.0F;
    float sum = 0.0F;
    for (int moved = -half; moved <= half; ++moved) {
        const float level = d_range.at(cell.range_cell - sign * from.cell + moved, 1.0F);
        most = std::max(most, level);
        sum += level;
    }
    if (most == 0.0F)
        return 0.0F;
    const int bins =
        std::min(static_cast<int>(std::ceil(cells / 2 * d_bins_for_cell)), d_doppler[0].bins() / 2);
    float in_doppler = 0.0F;
    for (int moved = -bins; moved <= bins; ++moved)
        in_doppler =
            std::max(in_doppler, across(from, sign, map_of(cell), cell.doppler_bin + moved));
    return std::min(most, d_crest * sum / static_cast<float>(cells)) * in_doppler;
}

float spread::ghosts(const source& from, const detection& cell) const
{
    float sum = 0.0F;
    for (int turn = 1; turn < d_range.turns(); ++turn)
        sum += d_range.ghost(cell.range_cell - from.cell) *
               d_doppler[from.map].leakage(from.bin, d_doppler[map_of(cell)], cell.doppler_bin,
                                           1.0 * turn / d_range.turns());
    return sum;
}

float spread::leakage(const source& from, const detection& cell) const
{
    const auto part = [&](int sign) {
        if (d_bands && d_bands->band_of(sign * from.bin) != d_bands->band_of(cell.doppler_bin))
            return smeared(from, sign, cell, d_bands->walk_left(sign * from.bin, cell.doppler_bin));
        const float level = sign > 0 ? along(from, cell.range_cell)
                                     : d_range.at(cell.range_cell + from.cell, from.ringing);
        return level == 0.0F ? 0.0F : level * across(from, sign, map_of(cell), cell.doppler_bin);
    };
    return from.amplitude * (part(1) + ghosts(from, cell) +
                             (d_range.image() > 0 ? d_range.image() * part(-1) : 0.0F));
}

void spread::add_powers(const source& from, int bin, int64_t first, int step, float* powers,
                        int count) const
{
    const int64_t last = first + int64_t{step} * (count - 1);
    if (d_range.is_beyond(std::min(first, last) - from.cell, std::max(first, last) - from.cell))
        return;
    const float direct = from.amplitude * across(from, 1, 0, bin);
    const float image =
        d_range.image() > 0 ? d_range.image() * from.amplitude * across(from, -1, 0, bin) : 0.0F;
    const auto [least, most] = std::minmax({first, last, from.cell});
    if (const float* levels = d_range.beat_levels(least, most)) {
        const float* of_target = levels + first - from.cell;
        const float* of_image = levels + first + from.cell;
        for (ptrdiff_t i = 0; i < count; ++i) {
            const float amplitude = direct * of_target[i * step] + image * of_image[i * step];
            powers[i] += amplitude * amplitude;
        }
        return;
    }
    for (int64_t i = 0, cell = first; i < count; ++i, cell += step) {
        const float amplitude = direct * along(from, cell) +
                                (image > 0 ? image * d_range.at(cell + from.cell, 1.0F) : 0.0F);
        powers[i] += amplitude * amplitude;
    }
}

} // namespace gr::gpuradar::plots
