// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/odd_planner.h"

#include "detect/cfar_any_window.h"
#include "device/map_cells.h"
#include "dsp/partial_echoes.h"

#include <map>
#include <numeric>

namespace gr::gpuradar::engine {

namespace {

using design::cell_offset;
using design::cfar_kind;

//! A window's training cells, in order of range. A large one is thinned, so that it can be solved.
std::vector<cell_offset> offsets_of(const design::cfar_window& window)
{
    const size_t most = window.kind == cfar_kind::os ? 64 : 96;
    const bool halves = window.kind == cfar_kind::go || window.kind == cfar_kind::so;
    const auto places = [](int guard, int train, int stride) {
        std::vector<int> made{0};
        for (int place = guard + 1 - guard / stride * stride; place <= guard + train;
             place += stride)
            made.insert(made.end(), {-place, place});
        std::sort(made.begin(), made.end());
        return made;
    };
    for (cell_offset stride{1, 1};;) {
        const std::vector<int> along = places(window.guard_range, window.train_range, stride.range);
        const std::vector<int> down =
            places(window.guard_doppler, window.train_doppler, stride.doppler);
        std::vector<cell_offset> cells;
        for (const int range : along)
            for (const int doppler : down)
                if (std::abs(range) > window.guard_range ||
                    (std::abs(doppler) > window.guard_doppler && (range != 0 || !halves)))
                    cells.push_back({range, doppler});
        if (cells.size() <= most)
            return cells;
        ++(down.size() > along.size() ? stride.doppler : stride.range);
    }
}

class odd_planner
{
public:
    odd_planner(const layout& map, const zone_map& zones, const design::cfar_window& window,
                const design::cfar_multipliers& usual, double pfa, bool exact)
        : d_shape(map), d_window(window), d_offsets(offsets_of(window)), d_exact(exact),
          d_noise(map, 2 * window.range_reach() + 1), d_solver(map.summed * map.integrated, pfa),
          d_partial(map.range),
          d_most_widening(std::min(std::sqrt(map.range.filter.size()),
                                   map.cells / 4.0 / (window.guard_range + 1)))
    {
        for (int cell = 0; cell < map.cells; ++cell)
            d_cell_zones.push_back(zones.in_cell(d_shape.first_cell + cell));
        for (int row = 0; row < map.rows; ++row) {
            d_row_zones.push_back(zones.in_bin(d_shape.first_bin + row));
            d_row_factors.push_back(
                usual.multiplier[size_t{1} * row * usual.clippings + usual.clippings / 2]);
        }
        // Windows are solved in a typical row, and carried to the others as the usual one is.
        std::vector<int> rows(map.rows);
        std::iota(rows.begin(), rows.end(), 0);
        std::stable_sort(rows.begin(), rows.end(), [this](int one, int other) {
            return d_row_factors[one] < d_row_factors[other];
        });
        d_typical_row = rows[rows.size() / 2];
        const double typical = d_row_factors[d_typical_row];
        for (double& factor : d_row_factors)
            factor /= typical;
    }

    void add_table(zone_map::set zones, const std::vector<bool>& searched)
    {
        const std::vector<zone_map::set> columns =
            within(d_cell_zones, d_window.range_reach(), false);
        const std::vector<zone_map::set> rows = within(d_row_zones, d_window.doppler_reach(), true);
        uint64_t count = 0;
        for (int row = 0; row < d_shape.rows; ++row)
            for (int cell = 0; cell < d_shape.cells; ++cell) {
                odd_cell& made = plan.tables.emplace_back();
                if (!searched[row] || is_left_out(zones, row, cell))
                    made.window = odd_cell::unsearched;
                else if ((zones & rows[row] & columns[cell]) != 0 || meets_partial(cell))
                    made = planned(zones, row, cell);
                if (made.window != odd_cell::unsearched && cell >= d_shape.own_begin &&
                    cell < d_shape.own_end)
                    ++count;
            }
        plan.searched.push_back(count);
    }

    odd_plan plan;

private:
    //! For each place, the zones within \p reach of it.
    static std::vector<zone_map::set> within(const std::vector<zone_map::set>& zones, int reach,
                                             bool wraps)
    {
        const auto size = static_cast<int>(zones.size());
        std::vector<zone_map::set> near(size);
        for (int place = 0; place < size; ++place)
            for (int other = place - reach; zones[place] != 0 && other <= place + reach; ++other)
                if (wraps || (other >= 0 && other < size))
                    near[(other + size) % size] |= zones[place];
        return near;
    }

    bool is_left_out(zone_map::set zones, int row, int cell) const
    {
        return cell < 0 || cell >= d_shape.cells || d_partial.gain(cell) == 0 ||
               (zones & d_row_zones[row] & d_cell_zones[cell]) != 0;
    }

    bool meets_partial(int cell) const
    {
        return d_partial.among(std::max(cell - d_window.range_reach(), 0),
                               std::min(cell + d_window.range_reach(), d_shape.cells - 1));
    }

    //! The side that a cell mustn't train on, as the sign of the offsets there; 0 if neither.
    //! Towards the map's end the gains grow, and lift a short part's sidelobes enough to hide it.
    int lifted_side(int cell) const
    {
        constexpr double short_part = 2.0 / 3;
        const double slope = d_partial.overlap(cell + 1) - d_partial.overlap(cell - 1);
        if (d_partial.overlap(cell) >= short_part || slope == 0 || d_window.train_range == 0)
            return 0;
        return slope > 0 ? -1 : 1;
    }

    odd_cell planned(zone_map::set zones, int row, int cell)
    {
        // A part of a chirp has that part of its band, so its peak is as much wider.
        const double widening =
            std::max(std::min(1 / d_partial.overlap(cell), d_most_widening), 1.0);
        std::vector<int> key{meets_partial(cell) ? cell : -1};
        const int lifted = lifted_side(cell);
        std::vector<cell_offset> kept;
        for (cell_offset place : d_offsets) {
            place.range = static_cast<int>(std::lround(place.range * widening));
            if (place.range * lifted <= 0 &&
                !is_left_out(zones, d_shape.wrap(row + place.doppler), cell + place.range)) {
                kept.push_back(place);
                key.insert(key.end(), {place.range, place.doppler});
            }
        }
        if (kept.empty())
            return {odd_cell::unsearched};
        const auto [known, is_new] = d_known.try_emplace(std::move(key));
        if (is_new)
            known->second = solved(cell, kept);
        return {known->second.window,
                static_cast<float>(known->second.multiplier * d_row_factors[row])};
    }

    odd_cell solved(int cell, const std::vector<cell_offset>& training)
    {
        const auto cells = static_cast<int>(training.size());
        const auto nearer = static_cast<int>(std::count_if(
            training.begin(), training.end(), [](cell_offset place) { return place.range < 0; }));
        const bool is_mean = cells == 1 || (d_window.kind != cfar_kind::os && nearer % cells == 0);
        const odd_window& window = plan.windows.emplace_back(odd_window{
            is_mean ? cfar_kind::ca : d_window.kind, static_cast<int>(plan.offsets.size()), cells,
            nearer, design::os_rank(d_window, cells)});
        plan.offsets.insert(plan.offsets.end(), training.begin(), training.end());
        return {static_cast<int>(plan.windows.size()) - 1,
                static_cast<float>(d_solver.multiplier(
                    {window.kind, cells, nearer, window.rank, covariance(cell, training)}))};
    }

    complex_taps covariance(int cell, std::vector<cell_offset> cells)
    {
        constexpr double rounding = 1e-9; // keeps it positive definite
        cells.insert(cells.begin(), cell_offset{0, 0});
        const auto along = [&, is_partial = meets_partial(cell)](int one, int other) {
            return is_partial ? d_partial.covariance(cell + one, cell + other)
                              : d_noise.along_range(one - other);
        };
        complex_taps matrix(cells.size() * cells.size());
        for (size_t j = 0; j < cells.size(); ++j) {
            for (size_t i = 0; i < cells.size() && d_exact; ++i)
                matrix[j * cells.size() + i] = along(cells[i].range, cells[j].range) *
                                               between_rows(cells[i].doppler, cells[j].doppler);
            matrix[j * cells.size() + j] += d_exact ? rounding : 1.0;
        }
        return matrix;
    }

    std::complex<double> between_rows(int first, int second)
    {
        if (d_window.doppler_reach() == 0)
            return 1.0;
        const auto [known, is_new] = d_row_pairs.try_emplace({first, second});
        if (is_new)
            known->second = d_noise.between_rows(d_typical_row + first, d_typical_row + second);
        return known->second;
    }

    map_shape d_shape;
    design::cfar_window d_window;
    std::vector<cell_offset> d_offsets;
    bool d_exact;
    design::map_noise d_noise;
    design::any_window_solver d_solver;
    design::partial_echoes d_partial;
    double d_most_widening;
    std::vector<zone_map::set> d_cell_zones, d_row_zones;
    real_taps d_row_factors;
    int d_typical_row;
    std::map<std::vector<int>, odd_cell> d_known; //!< by any partial cell, and the offsets
    std::map<std::pair<int, int>, std::complex<double>> d_row_pairs;
};

} // namespace

bool has_odd_cells(const layout& map)
{
    return !map.ignored.empty() || design::partial_echoes::exist(map.range);
}

odd_plan plan_odd_cells(const layout& map, const zone_map& zones, const design::cfar_window& window,
                        const design::cfar_multipliers& usual, const std::vector<bool>& searched,
                        double pfa, bool exact)
{
    odd_planner planner(map, zones, window, usual, pfa, exact);
    for (const zone_map::set each : zones.possible())
        planner.add_table(each, searched);
    return std::move(planner.plan);
}

} // namespace gr::gpuradar::engine
