// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/choices.h"

#include "core/checks.h"
#include "detect/slow_rows.h"
#include "detect/zones.h"
#include "dsp/range_walk.h"
#include "stages/cfar/main_lobe.h"
#include "stages/cfar/spikes.h"

#include <gnuradio/gpuradar/cfar.h>

namespace gr::gpuradar {
namespace cfar_choices {

namespace {

void check_window(const layout& map, const design::cfar_window& window)
{
    check_range("train_range", window.train_range, 0, limits::cfar_reach);
    check_range("guard_range", window.guard_range, 0, limits::cfar_reach - window.train_range);
    // The window may not wrap onto itself, nor wrap at all where bins are left out.
    const int bins = map.doppler.bins;
    const int room =
        map.rows >= bins && bins > 0 ? std::min((bins - 1) / 2, limits::cfar_reach) : 0;
    // Undoing range walk fills in a canceller's notch, so the rows there can't be levelled.
    require(!design::is_unfolded(map) || map.doppler.canceller.size() == 1 ||
                window.doppler_reach() == 0,
            "train_doppler is {} and guard_doppler is {}, but both must be 0 with range_walk_mps "
            "behind a canceller",
            window.train_doppler, window.guard_doppler);
    check_range("train_doppler", window.train_doppler, 0, room);
    check_range("guard_doppler", window.guard_doppler, 0, room - window.train_doppler);
    check_range("os_rank", window.os_rank, 1e-3, 1.0);

    const bool by_halves =
        window.kind == design::cfar_kind::go || window.kind == design::cfar_kind::so;
    const int middle = (map.cells - 1) / 2;
    const int fewest = window.side_cells(middle) + window.side_cells(map.cells - 1 - middle) +
                       (by_halves ? 0 : window.own_range_cells());
    require(fewest > 0,
            "train_range is {} and guard_range is {}, but that leaves some of the {} range cells "
            "with no training cell: train on more, or guard fewer",
            window.train_range, window.guard_range, map.cells);
}

} // namespace

design::cfar_window given_cells::window_on(const layout& map, design::cfar_kind kind,
                                           double os_rank) const
{
    const auto cells =
        cfar::window_cells(map, train_range, guard_range, train_doppler, guard_doppler);
    const design::cfar_window window{kind, cells[0], cells[1], cells[2], cells[3], os_rank};
    check_window(map, window);
    return window;
}

design::cfar_kind kind_of(const std::string& name)
{
    return static_cast<design::cfar_kind>(check_choice("kind", name, {"ca", "go", "so", "os"}));
}

bool is_exact(const std::string& multiplier)
{
    return check_choice("multiplier", multiplier, {"exact", "textbook"}) == 0;
}

int slowest_bin_of(const layout& map, double min_speed_mps)
{
    if (check_range("min_speed_mps", min_speed_mps, 0.0, 3e8) == 0)
        return map.doppler.mean_removed ? 1 : 0;
    require(map.carrier_frequency > 0, "carrier_frequency is 0, but min_speed_mps needs it");
    const double step = std::abs(map.range_rate_mps(1));
    const int fastest = std::min(map.rows, map.doppler.bins) / 2;
    const double slowest = std::max(std::ceil(min_speed_mps / step - 1e-9), 1.0);
    require(
        slowest <= fastest,
        "min_speed_mps is {}, which leaves no Doppler row to search; the fastest is at {:g} m/s",
        min_speed_mps, step * fastest);
    return static_cast<int>(slowest);
}

bool is_searched(const layout& map, int row, int slowest)
{
    return slowest == 0 || !is_too_slow(map.doppler.first_bin + row, map.doppler.bins, slowest);
}

void check_zones(const layout& map, const antenna& pointing, int slowest)
{
    const zone_map zones(map, pointing);
    const engine::map_shape shape(map);
    if (zones.empty() || map.share.whole_cells > 0)
        return;
    for (const zone_map::set active : zones.possible())
        for (int row = 0; row < map.rows; ++row) {
            const zone_map::set in_row = active & zones.in_bin(shape.first_bin + row);
            for (int cell = shape.own_begin; is_searched(map, row, slowest) && cell < shape.own_end;
                 ++cell)
                if ((in_row & zones.in_cell(cell)) == 0)
                    return;
        }
    require(false, "the zones to ignore cover everything that would be searched; narrow them");
}

} // namespace cfar_choices

std::array<int, 4> cfar::window_cells(const layout& input, std::optional<int> train_range,
                                      std::optional<int> guard_range, int train_doppler,
                                      int guard_doppler)
{
    // These suit a pulse of about one cell. A wider one gets more of both: guard cells to cover it,
    // and training cells to hold as many independent samples of noise.
    constexpr int usual_train = 16;
    constexpr int usual_guard = 3;
    const int lobe = std::max(design::main_lobe_cells(input.range), usual_guard);
    const int wanted = (usual_train * lobe + usual_guard - 1) / usual_guard;
    // In a row that one echo may fill, only the other Doppler rows show the noise.
    const int resolution = (input.doppler.bins + input.pulses_per_cpi - 1) / input.pulses_per_cpi;
    const int rows_beside = std::min((input.rows - 1) / 2, limits::cfar_reach) - 2 * resolution;
    if (!train_range && !guard_range && train_doppler == 0 && guard_doppler == 0 &&
        lobe > usual_guard && input.cells < 6 * lobe && input.cells > 1 &&
        input.rows == input.doppler.bins && rows_beside > 0)
        return {0, 1, std::min(rows_beside, usual_train * resolution), 2 * resolution};
    // The guard comes first, but must leave training cells in the window and in the row.
    const int least_train =
        std::clamp(train_range.value_or(limits::cfar_reach / 4), 0, limits::cfar_reach);
    const int room =
        std::min(limits::cfar_reach - least_train, std::max((input.cells - 2) / 2, usual_guard));
    const int guard = guard_range.value_or(std::min(lobe, room));
    return {train_range.value_or(
                std::min(wanted, limits::cfar_reach - std::clamp(guard, 0, limits::cfar_reach))),
            guard, train_doppler, guard_doppler};
}

std::vector<int> cfar::searched_bins(const layout& input, double min_speed_mps)
{
    const int slowest = cfar_choices::slowest_bin_of(input, min_speed_mps);
    std::vector<int> bins;
    for (int row = 0; row < input.rows; ++row)
        if (cfar_choices::is_searched(input, row, slowest))
            bins.push_back(input.doppler.first_bin + row);
    return bins;
}

std::pair<int, int> cfar::spiky_region(int first, int last)
{
    constexpr int strip = engine::spike_rule::strip_cells;
    constexpr int beside = engine::spike_rule::far_strips;
    check_range("last", last, check_range("first", first, 0, limits::cells), limits::cells);
    return {(first / strip - beside) * strip, (last / strip + beside + 1) * strip - 1};
}

} // namespace gr::gpuradar
