// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_multipliers.h"

#include "core/checks.h"
#include "core/recent_results.h"
#include "detect/cfar_row_solver.h"
#include "detect/cfar_rows.h"

#include <algorithm>
#include <tuple>

namespace gr::gpuradar::design {

namespace {

void check_window(const layout& map, const cfar_window& window)
{
    check_range("train_range", window.train_range, 0, limits::cells);
    check_range("guard_range", window.guard_range, 0, limits::cells);
    check_range("train_doppler", window.train_doppler, 0, limits::rows);
    check_range("guard_doppler", window.guard_doppler, 0, limits::rows);
    require(2 * window.doppler_reach() < map.rows,
            "train_doppler + guard_doppler is {}, but must be at most {} in a map of {} rows",
            window.doppler_reach(), (map.rows - 1) / 2, map.rows);
    if (window.kind == cfar_kind::os)
        require(window.os_rank > 0.0 && window.os_rank <= 1.0,
                "os_rank is {}, but must be over 0 and at most 1", window.os_rank);
}

row_solutions textbook_rows(map_noise& noise, const cfar_window& window, int clippings, double pfa)
{
    real_taps half;
    for (int index = 0; 2 * index < clippings; ++index)
        half.push_back(textbook_multiplier(clipped_set(noise, window, 0, index, clippings), pfa));
    return {{half}, std::vector<row_solutions::match>(noise.row_gain().size(), {0, 1.0})};
}

//! Far smaller than the table of every row and clipping, so this is what is cached.
struct solution {
    row_solutions multipliers;
    real_taps row_gain;
};

solution solve(const layout& map, const cfar_window& window, double pfa, bool exact)
{
    const int clippings = window.clippings(map.cells);
    map_noise noise(map, clippings);
    for (int index = 0; index < clippings; ++index)
        require(clipped_set(noise, window, 0, index, clippings).size() > 0,
                "train_range is {} and guard_range is {}, which leave cell {} of {} with no "
                "training cell, but every cell must have one",
                window.train_range, window.guard_range, index, map.cells);
    return {(exact ? solve_rows : textbook_rows)(noise, window, clippings, pfa), noise.row_gain()};
}

//! Every lane of a radar asks for the same multipliers.
solution solve_once(const layout& map, const cfar_window& window, double pfa, bool exact)
{
    auto key = std::make_tuple(
        pfa, exact, window.kind, window.train_range, window.guard_range, window.train_doppler,
        window.guard_doppler, window.os_rank, window.clippings(map.cells), map.rows,
        map.summed * map.integrated, map.range.ddc, map.range.decimation, map.range.filter,
        map.range.later_filters, map.range.fft_window, map.doppler.canceller, map.doppler.bins,
        map.doppler.first_bin, map.doppler.window, map.doppler.bank, map.doppler.mean_removed);
    static recent_results<decltype(key), solution> solved;
    return solved.get(std::move(key), [&] { return solve(map, window, pfa, exact); });
}

} // namespace

cfar_multipliers solve_cfar(const layout& map, const cfar_window& window, double pfa, bool exact)
{
    check_range("pfa", pfa, limits::least_pfa, limits::most_pfa);
    check_window(map, window);
    const solution solved = solve_once(map, window, pfa, exact);

    cfar_multipliers made{window.clippings(map.cells), {}, {}};
    made.row_gain.assign(solved.row_gain.begin(), solved.row_gain.end());
    made.multiplier.reserve(static_cast<size_t>(map.rows) * made.clippings);
    for (const auto& [index, factor] : solved.multipliers.rows) {
        const real_taps& half = solved.multipliers.solutions[index];
        for (int i = 0; i < made.clippings; ++i)
            made.multiplier.push_back(
                static_cast<float>(factor * half[std::min(i, made.clippings - 1 - i)]));
    }
    return made;
}

} // namespace gr::gpuradar::design
