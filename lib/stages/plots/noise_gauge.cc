// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/noise_gauge.h"

#include "core/cfar_window.h"

#include <cmath>
#include <numeric>

namespace gr::gpuradar::plots {

namespace {

using design::survey_grid;

constexpr size_t most_strongest = 64; // these two bound the work when a map is full of peaks
constexpr size_t most_spillers = 8;
constexpr float spill_margin = 1.5F; // on its power
constexpr float least_share = 0.02F; // of the estimate: less spill is under a tenth of a decibel
constexpr float clean_share = 0.25F; // of a block's power, at most, may be spill
constexpr float outlier = 4.0F;      // times the median block

template <typename Iterator>
float mean(Iterator first, Iterator last)
{
    return first == last ? 0.0F
                         : std::accumulate(first, last, 0.0F) / static_cast<float>(last - first);
}

// The blocks' mean power, without outliers such as a row of clutter.
template <typename Block>
Block censored_mean(std::vector<Block>& blocks)
{
    std::sort(blocks.begin(), blocks.end(),
              [](const Block& one, const Block& other) { return one.power < other.power; });
    Block all{0.0F, 0};
    for (const Block& each : blocks)
        if (each.power <= outlier * blocks[blocks.size() / 2].power) {
            all.power += each.power * static_cast<float>(each.cells);
            all.cells += each.cells;
        }
    all.power /= static_cast<float>(std::max(all.cells, 1));
    return all;
}

} // namespace

noise_gauge::noise_gauge(const layout& map, spread& targets)
    : d_targets(targets),
      d_by_other_rows(!map.range.fft_window.empty() && map.rows > survey_grid::own_blocks),
      d_rows(map.rows), d_first_bin(map.doppler.first_bin), d_first_cell(map.share.first_cell),
      d_last_cell(d_first_cell + map.cells - 1)
{
}

void noise_gauge::consider(std::vector<peak>& peaks)
{
    d_strongest.clear();
    if (std::none_of(peaks.begin(), peaks.end(), [](const peak& top) { return top.survey; }))
        return;
    const auto end = peaks.begin() + std::min(peaks.size(), most_strongest);
    std::partial_sort(peaks.begin(), end, peaks.end(), [](const peak& one, const peak& other) {
        return one.power != other.power ? one.power > other.power : one.cell < other.cell;
    });
    for (auto top = peaks.begin(); top != end; ++top)
        d_strongest.push_back(d_targets.source_of(*top));
}

float noise_gauge::noise(const peak& top, size_t index)
{
    const detection& cell = *top.cell;
    if (top.survey == nullptr)
        return cell.noise;
    choose_sources(top, index);
    const float spill =
        d_by_other_rows ? cell.noise : spill_margin * training_spill(cell, top.survey->window);
    if (!(spill > least_share * cell.noise))
        return cell.noise;
    const float found = surveyed(cell, *top.survey);
    return found > 0 ? std::clamp(found, cell.noise - spill, cell.noise) : cell.noise;
}

void noise_gauge::choose_sources(const peak& top, size_t index)
{
    const design::survey& survey = *top.survey;
    const int64_t reach =
        d_targets.range().reach() +
        std::max({survey.grid.nearer, survey.grid.farther, survey.window.range_reach()});
    d_sources = {index < d_strongest.size() ? d_strongest[index] : d_targets.source_of(top)};
    for (size_t other = 0; other < d_strongest.size() && d_sources.size() < most_spillers; ++other)
        if (other != index && std::abs(d_strongest[other].cell - top.cell->range_cell) <= reach)
            d_sources.push_back(d_strongest[other]);
}

int noise_gauge::bin_at(const detection& cell, int rows_on) const
{
    return d_first_bin + (cell.doppler_bin - d_first_bin + rows_on + d_rows) % d_rows;
}

// The factor that gives another row the noise of the cell's own.
float noise_gauge::levelling(const detection& cell, int rows_on) const
{
    const doppler_response& filters = d_targets.doppler(0);
    return filters.noise_gain(cell.doppler_bin) / filters.noise_gain(bin_at(cell, rows_on));
}

// Appends the levelled power that the sources put in `count` cells, which are counted from `cell`.
void noise_gauge::add_spill(const detection& cell, int rows_on, int first, int step, int count)
{
    if (count <= 0)
        return;
    d_spill.resize(d_spill.size() + count);
    float* const powers = &*(d_spill.end() - count);
    for (const source& from : d_sources)
        d_targets.add_powers(from, bin_at(cell, rows_on), cell.range_cell + first, step, powers,
                             count);
    const float scale = levelling(cell, rows_on);
    std::for_each_n(powers, count, [scale](float& power) { power *= scale; });
}

// What the detector would estimate if the map held only the sources.
float noise_gauge::training_spill(const detection& cell, const design::cfar_window& window)
{
    const auto add_side = [&](int sign, int room) {
        for (int down = -window.doppler_reach(); down <= window.doppler_reach(); ++down) {
            const int guarded = std::abs(down) <= window.guard_doppler ? window.guard_range : 0;
            add_spill(cell, down, sign * (guarded + 1), sign,
                      std::min(room, window.range_reach()) - guarded);
        }
        return static_cast<ptrdiff_t>(d_spill.size());
    };
    d_spill.clear();
    const ptrdiff_t nearer = add_side(-1, cell.range_cell - d_first_cell);
    const ptrdiff_t both = add_side(1, d_last_cell - cell.range_cell);
    for (int down = window.guard_doppler + 1; down <= window.doppler_reach(); ++down)
        for (const int sign : {-1, 1})
            add_spill(cell, sign * down, 0, 1, 1);

    const auto begin = d_spill.begin();
    if (window.kind == design::cfar_kind::ca || d_spill.empty())
        return mean(begin, d_spill.end());
    if (window.kind == design::cfar_kind::os) {
        const auto ranked = begin + design::os_rank(window, static_cast<int>(d_spill.size())) - 1;
        std::nth_element(begin, ranked, d_spill.end());
        return *ranked;
    }
    const float near = mean(begin, begin + nearer);
    const float far = mean(begin + nearer, begin + both);
    const bool smaller = window.kind == design::cfar_kind::so && nearer > 0 && both > nearer;
    return smaller ? std::min(near, far) : std::max(near, far);
}

// The noise at a peak, from its survey. The peak's own row has its clutter as well as its noise, so
// it is preferred. The other rows stand in where targets cover all of it, as they do behind a range
// FFT or in a short window. If they may cover those too, the SNR is a lower bound.
float noise_gauge::surveyed(const detection& cell, const design::survey& survey)
{
    d_own_row.clear();
    d_other_rows.clear();
    d_spoilt.clear();
    for (int index = 0; index < survey_grid::blocks; ++index) {
        const design::survey_block place = survey.grid.block(index);
        const float power = survey.powers.mean[index] * levelling(cell, place.rows_on);
        // A block far over the detector's estimate has clutter that the peak hasn't.
        if (place.cells == 0 || (d_by_other_rows && place.rows_on == 0) ||
            !(power < outlier * cell.noise))
            continue;
        d_spill.clear();
        add_spill(cell, place.rows_on, place.first, place.step, place.cells);
        if (mean(d_spill.begin(), d_spill.end()) <= clean_share * power)
            (place.rows_on == 0 ? d_own_row : d_other_rows).push_back({power, place.cells});
        else if (place.rows_on != 0)
            d_spoilt.push_back({power, place.cells});
    }
    const block own = censored_mean(d_own_row);
    const block other = censored_mean(d_other_rows);
    if (own.cells == 0)
        return other.cells > 0 ? other.power : censored_mean(d_spoilt).power;
    // A few cells give a rough estimate, so the other rows join them unless they disagree.
    if (own.cells >= survey_grid::side_blocks * survey_grid::block_cells ||
        own.power > 2 * other.power)
        return own.power;
    return (own.power * static_cast<float>(own.cells) +
            other.power * static_cast<float>(other.cells)) /
           static_cast<float>(own.cells + other.cells);
}

} // namespace gr::gpuradar::plots
