// SPDX-License-Identifier: GPL-3.0-or-later
#include "detect/cfar_rows.h"

#include "detect/cfar_row_solver.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>

namespace gr::gpuradar::design {

namespace {

constexpr double same_noise = 1e-9; // a distance between rows that is only rounding

//! A row whose moments have been worked out.
struct probe {
    moment_estimate estimate;
    size_t solution = 0;
    double distance = std::numeric_limits<double>::infinity(); // from the row of that solution
};
using probes = std::map<int, probe>;

double distance(const moment_estimate& one, const moment_estimate& other)
{
    const double spread = std::log(one.spread / other.spread);
    const double leak = std::log(one.multiplier / other.multiplier) - spread;
    return std::abs(spread) + std::abs(leak);
}

//! Probes every row if it can, and otherwise bisects where neighbouring probes differ.
probes probe_rows(training_set set, double pfa)
{
    probes found;
    const auto add = [&](int row) {
        set.row = row;
        found[row].estimate = row_moments(set, pfa).estimate(set.nearer, set.farther);
    };
    add(0);
    if (set.window.doppler_reach() == 0)
        return found;

    const real_taps& gain = set.noise->row_gain();
    const int rows = static_cast<int>(gain.size());
    const double height = 2 * set.window.doppler_reach() + 1;
    const double pairs = height * std::min<double>(height / 2, set.noise->correlated_rows());
    const auto overhead = set.size() / 4 + 2000;
    const auto most = static_cast<size_t>(std::max(5e6 / (pairs + overhead), 4.0));
    const int notch = static_cast<int>(std::min_element(gain.begin(), gain.end()) - gain.begin());
    add(notch);
    add(rows - 1);

    const size_t widest = 2 * rows / most;
    std::deque<std::pair<int, int>> gaps{{0, notch}, {notch, rows - 1}};
    for (; !gaps.empty() && found.size() < most; gaps.pop_front()) {
        const auto [low, high] = gaps.front();
        const bool alike = distance(found[low].estimate, found[high].estimate) < 1e-5;
        const size_t width = high - low;
        if (width < 2 || (alike && width <= 2 * widest && widest > 1))
            continue;
        const int middle = (low + high) / 2;
        add(middle);
        gaps.insert(gaps.end(), {{low, middle}, {middle, high}});
    }
    return found;
}

const probe& nearest_probe(const probes& found, int row)
{
    const auto above = found.upper_bound(row);
    const auto below = std::prev(above);
    return (above != found.end() && above->first - row < row - below->first ? above : below)
        ->second;
}

//! The row with the median multiplier, and the number of different ones.
std::pair<int, int> survey(const probes& found, int rows)
{
    std::vector<std::pair<double, int>> sorted;
    for (int row = 0; row < rows; ++row)
        sorted.emplace_back(nearest_probe(found, row).estimate.multiplier, row);
    std::sort(sorted.begin(), sorted.end());
    int distinct = 1;
    for (int i = 1; i < rows; ++i)
        distinct += sorted[i].first > sorted[i - 1].first * (1 + same_noise);
    const auto typical = std::find_if(found.begin(), found.end(), [&](const auto& entry) {
        return entry.second.estimate.multiplier == sorted[rows / 2].first;
    });
    return {typical->first, distinct};
}

} // namespace

row_solutions solve_rows(map_noise& noise, const cfar_window& window, int clippings, double pfa)
{
    const int rows = static_cast<int>(noise.row_gain().size());
    probes found = probe_rows(clipped_set(noise, window, 0, (clippings - 1) / 2, clippings), pfa);
    auto [next, distinct] = survey(found, rows);
    row_solver solver(noise, window, clippings, pfa, next, distinct);
    // Sampling would add more error to rows this close than it removes.
    const double close_enough = window.kind == cfar_kind::ca ? same_noise : 0.01;

    row_solutions made;
    std::vector<moment_estimate> solved;
    do {
        made.solutions.push_back(solver.solve(next));
        solved.push_back(found[next].estimate);
        for (auto& [row, entry] : found) {
            const double apart = distance(entry.estimate, solved.back());
            if (apart < entry.distance)
                entry = {entry.estimate, solved.size() - 1, apart};
        }
        next = std::max_element(found.begin(), found.end(), [](const auto& one, const auto& other) {
                   return one.second.distance < other.second.distance;
               })->first;
    } while (found[next].distance > close_enough &&
             static_cast<int>(solved.size()) < solver.affordable_rows());

    for (int row = 0; row < rows; ++row) {
        const probe& like = nearest_probe(found, row);
        made.rows.push_back(
            {like.solution, like.estimate.multiplier / solved[like.solution].multiplier});
    }
    return made;
}

} // namespace gr::gpuradar::design
