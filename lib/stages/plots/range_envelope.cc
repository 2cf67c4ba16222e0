// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/range_envelope.h"

#include "core/survey.h"
#include "dsp/range_response.h"
#include "dsp/windows.h"
#include "stages/plots/interpolation.h"

#include <numeric>

namespace gr::gpuradar::plots {

namespace {

using design::range_response;
using design::ringing_cells;

constexpr int delays = range_response::delays;

// A cell of the `centred` response, delayed by a fraction of a cell with a windowed sinc. An ideal
// sinc rings so far that it would explain away real targets well beyond a pulse that fills the
// band.
std::complex<double> delayed_cell(const range_response& centred, int cell, int delay)
{
    constexpr int middle = ringing_cells * delays;
    static const real_taps kernel = [] {
        real_taps taps = design::kaiser_window(2 * middle + 1, 8.0);
        for (int n = 1; n <= middle; ++n)
            taps[middle - n] = taps[middle + n] *=
                std::sin(M_PI * n / delays) / (M_PI * n / delays);
        return taps;
    }();
    std::complex<double> sum;
    for (int n = 1 - ringing_cells; n <= ringing_cells; ++n)
        sum += centred.at(cell - n) * kernel[middle + n * delays - delay];
    return sum;
}

// Where a plot would put the target.
double position(const range_response& target)
{
    return target.peak + double{offset(static_cast<float>(target.level(-1)), 1.0F,
                                       static_cast<float>(target.level(1)), 0.0F)};
}

bool is_real(const complex_taps& taps)
{
    return std::all_of(taps.begin(), taps.end(), [](auto tap) { return tap.imag() == 0; });
}

} // namespace

range_envelope::range_envelope(const layout& map) : d_levels{1.0F}
{
    if (!map.range.fft_window.empty())
        of_beats(map);
    else if (!map.range.filter.empty())
        of_pulses(map);
    if (!map.range.later_filters.empty())
        of_turns(map);
    for (int cell = -d_period; d_edges.empty() && cell < 2 * d_period; ++cell)
        d_unrolled.push_back(at(cell, 1.0F));
}

void range_envelope::of_beats(const layout& map)
{
    d_reach = d_period = static_cast<int>(map.range.fft_window.size());
    d_echo = d_half = d_period / 2;
    // A receiver's I and Q never match exactly. Worse than this is rare.
    constexpr float imbalance = 0.07F;
    d_image = map.range.dechirped_band > 0      ? 0.0F
              : map.cells <= (d_period + 1) / 2 ? 1.0F
                                                : imbalance;
    d_coupling = design::beat_coupling(map);
    if (map.range.dechirped_band > 0)
        of_late_echoes(map);
    d_levels.assign(2 * d_half + 1, 0.0F);
    design::for_each_range_response(map, 0, [this](const range_response& target) {
        for (int cell = 0; cell <= d_half; ++cell) {
            float& level = d_levels[d_half + cell];
            level = std::max<float>(level,
                                    std::sqrt(std::max(target.level(-cell), target.level(cell))));
        }
    });
}

// An echo begins some way into the window, and until then the window has the end of the sweep
// before, or nothing. That edge rings, around the target's beat and around one a bandwidth lower.
void range_envelope::of_late_echoes(const layout& map)
{
    const real_taps& window = map.range.fft_window;
    const double total = std::accumulate(window.begin(), window.end(), 0.0);
    d_samples_for_cell = 2 * map.range_step / map.wave_speed * map.sample_rate;
    d_wrap_cells = std::llround(map.range.dechirped_band * d_period);
    double before = 0.0;
    double highest = 0.0;
    for (const double weight : window) {
        highest = std::max(highest, weight);
        d_edges.push_back({static_cast<float>(before / total),
                           static_cast<float>((highest + window[0]) * d_period / total / M_PI)});
        before += weight;
    }
}

float range_envelope::edge_ringing(int64_t cells_after, float lateness) const
{
    const auto [share, step] = d_edges[std::min(static_cast<size_t>(lateness), d_edges.size() - 1)];
    float sum = 0.0F;
    for (const int64_t cells : {cells_after, cells_after + d_wrap_cells})
        sum += std::min(share, step / static_cast<float>(std::max<int64_t>(around(cells), 1)));
    return sum;
}

void range_envelope::of_pulses(const layout& map)
{
    d_echo = design::echo_cells(map.range);
    d_reach = d_half = d_echo + design::ddc_cells(map.range) + ringing_cells;
    d_levels.assign(2 * d_half + 1, 0.0F);
    range_response centred{};
    double moved = 0.0; // cells, from −PRF/2 to PRF/2
    design::for_each_range_response(map, ringing_cells, [&](const range_response& target) {
        if (target.delay == 0)
            centred = target;
        if (target.delay == 0 && target.doppler == 0)
            d_centred_neighbour = std::sqrt(std::max(target.level(-1), target.level(1)));
        moved += target.doppler * position(target) / delays;
        for (int cell = -d_half; cell <= d_half; ++cell) {
            const int place = target.peak + cell;
            const std::complex<double> value = std::abs(cell) > d_echo
                                                   ? delayed_cell(centred, place, target.delay)
                                                   : target.at(place);
            float& level = d_levels[d_half + cell];
            level = std::max<float>(level, std::sqrt(std::norm(value / target.at(target.peak))));
        }
    });
    fill_nulls(d_levels);
    // A real pulse's spectrum is symmetric, so its Doppler can't move it either way.
    if (!is_real(map.range.replica) || !is_real(map.range.filter))
        d_coupling = moved / map.prf;
    // A target that seems centred still straddles by its coupling, and as it walks through the CPI.
    // A DDC's own filter rings wherever the target is.
    const double speed = std::abs(map.range_rate_mps(map.doppler.bins / 2.0));
    const double walked = std::isnan(speed) ? 0.0 : speed * map.cpi_duration_s() / map.range_step;
    if (map.range.ddc.empty())
        d_least_ringing = static_cast<float>(std::max(0.1, walked + std::abs(moved)));
}

// The target itself has the mean of the waveforms' responses, and its ghosts share the rest.
void range_envelope::of_turns(const layout& map)
{
    std::vector<std::vector<range_response>> responses;
    layout alone = map;
    double coupling = 0.0;
    for (const range_filters& turn : design::turns_of(map.range)) {
        alone.range = turn;
        const range_envelope own(alone);
        coupling += own.d_coupling;
        std::transform(d_levels.begin(), d_levels.end(), own.d_levels.begin(), d_levels.begin(),
                       [](float one, float other) { return std::max(one, other); });
        std::vector<range_response>& kept = responses.emplace_back();
        design::for_each_range_response(alone, ringing_cells,
                                        [&](const auto& each) { kept.push_back(each); });
    }
    d_turns = static_cast<int>(responses.size());
    d_coupling = coupling / d_turns;
    d_ghosts.assign(d_levels.size(), 0.0F);
    for (size_t tried = 0; tried < responses[0].size(); ++tried) {
        const auto mean_at = [&](int cell) {
            std::complex<double> sum;
            for (const auto& turn : responses)
                sum += turn[tried].at(cell);
            return sum / static_cast<double>(d_turns);
        };
        const int peak = responses[0][tried].peak;
        for (int cell = -d_echo; cell <= d_echo; ++cell) {
            double rest = 0.0;
            for (const auto& turn : responses)
                rest += std::norm(turn[tried].at(peak + cell) - mean_at(peak + cell)) / d_turns;
            float& level = d_ghosts[d_half + cell];
            level = std::max<float>(level, std::sqrt(rest / std::norm(mean_at(peak))));
        }
    }
    fill_nulls(d_ghosts);
}

float range_envelope::ringing(const detection& peak) const
{
    if (!d_edges.empty())
        return static_cast<float>(std::ceil((peak.range_cell + 0.5) * d_samples_for_cell));
    const auto [lower, higher] = std::minmax(peak.neighbours[0], peak.neighbours[1]);
    // From 0 for a centred target to 1 for one between two cells. Ringing grows twice as fast.
    const float straddle =
        (std::sqrt(higher / peak.power) - d_centred_neighbour) / (1 - d_centred_neighbour);
    const float share = d_least_ringing + 3 * std::abs(straddle);
    return lower >= 0 && share < 1 ? share : 1.0F;
}

// Fills the nulls between sidelobes, since a transmitted pulse's edges aren't band-limited and move
// them about. Each is filled from further out, so that the main lobe stays as narrow.
void range_envelope::fill_nulls(std::vector<float>& levels) const
{
    constexpr int width = 3;
    for (const int side : {-1, 1})
        for (int cell = 1; cell <= d_half; ++cell)
            for (int beyond = cell + 1; beyond <= std::min(cell + width, d_half); ++beyond)
                levels[d_half + side * cell] =
                    std::max(levels[d_half + side * cell], levels[d_half + side * beyond]);
}

} // namespace gr::gpuradar::plots
