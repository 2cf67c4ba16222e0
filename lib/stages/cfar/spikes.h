// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/map_cells.h"
#include "stages/cfar/spec.h"

/*
 * How far spiky clutter raises CFAR's threshold: the arithmetic that both back ends share.
 *
 * A tile is one row of a strip of range cells. Its cells' powers, over their noise estimates, are
 * counted against a ladder of levels, of which noise passes rung 0 a tenth of the time and rung 1 a
 * hundredth. The counts of the regions around a tile give the rungs that a tenth and a hundredth of
 * their cells do pass, and the threshold follows the line through those two.
 *
 * Strips are fixed in the whole map, counts are integers, and no step jumps. So the way that lanes
 * share a map changes a threshold only as much as rounding changes the map.
 */
namespace gr::gpuradar::engine {

//! How many cells there are, and how many are over each level.
struct alignas(16) level_counts {
    static constexpr int levels = 7;
    static constexpr int unit = 256; //!< one cell; a cell that is on a level counts in part

    //! The rung of a level: −1, 0, 1, 2, 3, 5 and 8.
    GPURADAR_HOST_DEVICE static constexpr int rung(int level)
    {
        return level < 5 ? level - 1 : 3 * level - 10;
    }

    int over[levels];
    int cells;

    GPURADAR_HOST_DEVICE void add(const level_counts& other)
    {
        for (int level = 0; level < levels; ++level)
            over[level] += other.over[level];
        cells += other.cells;
    }
};

//! The counts along one row around a tile. Only \c all has the tile's own, so that a target doesn't
//! make a small region look spiky.
struct row_counts {
    level_counts near, far, all;

    GPURADAR_HOST_DEVICE void add(const row_counts& other)
    {
        near.add(other.near);
        far.add(other.far);
        all.add(other.all);
    }
};

struct spike_rule {
    static constexpr int strip_cells = 64;
    static constexpr int near_strips = 3; //!< on each side
    static constexpr int far_strips = 8;

    explicit spike_rule(const cfar_spec& spec);

    map_shape shape;
    int strips;          //!< that the row touches
    int row_reach;       //!< of the largest region, on each side
    float log_step;      //!< from one rung to the next
    float usual_rung;    //!< of the threshold in noise
    float range_clump;   //!< the cells of a row that noise takes over a level together
    float doppler_clump; //!< the same in rows
    float levels[level_counts::levels]; //!< over rung 1
    float slopes[level_counts::levels]; //!< of the ramp across each

    GPURADAR_HOST_DEVICE int strip_of(int cell) const
    {
        return (cell + shape.first_cell % strip_cells) / strip_cells;
    }

    //! The first cell of a strip that is in the row, or the row's end.
    GPURADAR_HOST_DEVICE int strip_begin(int strip) const
    {
        const int cell = strip * strip_cells - shape.first_cell % strip_cells;
        return cell < 0 ? 0 : cell < shape.cells ? cell : shape.cells;
    }

    //! The row that is \p down from \p row, or −1 if it is off the map or is nearer the other way.
    GPURADAR_HOST_DEVICE int row_beside(int row, int down) const
    {
        if (!shape.wraps)
            return row + down >= 0 && row + down < shape.rows ? row + down : -1;
        return 2 * down >= -shape.rows && 2 * down < shape.rows ? shape.wrap(row + down) : -1;
    }

    //! What a cell adds to a level's count. \p height is its power over rung 1.
    GPURADAR_HOST_DEVICE int count(float height, int level) const
    {
        const float share = (height - levels[level]) * slopes[level] + 0.5F;
        const float positive = share > 0 ? share : 0.0F; // a NaN counts for nothing
        return static_cast<int>((positive < 1 ? positive : 1.0F) * level_counts::unit);
    }

    //! The sums around one of a row's \p tiles.
    GPURADAR_HOST_DEVICE row_counts along(const level_counts* tiles, int strip) const
    {
        row_counts sums{};
        for (int apart = 1; apart <= far_strips; ++apart) {
            if (strip - apart >= 0)
                sums.far.add(tiles[strip - apart]);
            if (strip + apart < strips)
                sums.far.add(tiles[strip + apart]);
            if (apart == near_strips)
                sums.near = sums.far;
        }
        sums.all = sums.far;
        sums.all.add(tiles[strip]);
        return sums;
    }

    //! The factor, 1 or more, on a tile's thresholds. \p sums has along() for each tile of the map.
    GPURADAR_HOST_DEVICE float raise(const row_counts* sums, int row, int strip) const
    {
        row_counts region = sums[static_cast<size_t>(row) * strips + strip];
        // A row that is plainly calm keeps a low threshold beside rows that aren't.
        const float most = rungs_up(region.all, range_clump, calm_deviations);
        verdict found{};
        for (int reach = 0; reach <= row_reach; ++reach) {
            for (int side = -1; side <= 1 && reach > 0; side += 2)
                if (const int other = row_beside(row, side * reach); other >= 0)
                    region.add(sums[static_cast<size_t>(other) * strips + strip]);
            if (reach > 1 && reach != row_reach / 4 && reach != row_reach)
                continue;
            const float clump = reach == 0 ? range_clump : range_clump * doppler_clump;
            if (static_cast<float>(region.near.cells) >= fewest_cells * clump)
                judge(region.near, clump, found);
            if (reach == row_reach)
                judge(region.all, clump, found);
            else if (static_cast<float>(region.far.cells) >= fewest_cells * clump)
                judge(region.far, clump, found);
        }
        const float rungs = found.belief * fminf(found.rungs, most);
        return rungs > 0 ? expf(rungs * log_step) : 1.0F;
    }

private:
    static constexpr float fewest_cells = 200;    //!< independent ones, in a region that is judged
    static constexpr float doubt_deviations = 2;  //!< an excess within so many is taken for chance
    static constexpr float calm_deviations = 3;   //!< of the bound that a tile's own row sets
    static constexpr float target_share = 0.008F; //!< of a region's cells may be targets'
    static constexpr float target_clumps = 3;     //!< and so many more

    //! The most that any region has shown.
    struct verdict {
        float belief; //!< from 0 to 1, that there is more than noise and targets
        float rungs;
    };

    GPURADAR_HOST_DEVICE static float cells_over(const level_counts& region, int level)
    {
        return static_cast<float>(region.over[level]) / level_counts::unit;
    }

    GPURADAR_HOST_DEVICE void judge(const level_counts& region, float clump, verdict& found) const
    {
        // Targets put about half of the cells that they take over rung 1 over rung 2 as well.
        // Clutter puts fewer there, unless it puts very many.
        const auto cells = static_cast<float>(region.cells);
        const float targets =
            fminf(2 * cells_over(region, 3), target_share * cells + target_clumps * clump);
        const float rest = fmaxf(cells_over(region, 2) - targets, 0.0F);
        // The square root of a Poisson count has a deviation of a half.
        const float deviations = 2 * (sqrtf(rest) - sqrtf(0.01F * cells)) / sqrtf(clump);
        found.belief = fmaxf(found.belief, fminf(deviations - doubt_deviations, 1.0F));
        found.rungs = fmaxf(found.rungs, rungs_up(region, clump, 0.0F));
    }

    //! How far over the usual one a region's threshold lies, with the counts from rung 1 up taken
    //! so many \p deviations higher.
    GPURADAR_HOST_DEVICE float rungs_up(const level_counts& region, float clump,
                                        float deviations) const
    {
        if (region.cells == 0)
            return 0.0F;
        // A rarity is ln(−ln(the share over a level)), which rises almost evenly with the rung.
        constexpr float tenth = 0.83403245F;
        constexpr float hundredth = 1.52717963F;
        float tenth_rung = level_counts::rung(0);
        float hundredth_rung = tenth_rung;
        float lower = 0.0F;
        for (int level = 0; level < level_counts::levels; ++level) {
            const float root =
                sqrtf(cells_over(region, level)) + (level < 2 ? 0 : deviations * sqrtf(clump) / 2);
            const float share = root * root / static_cast<float>(region.cells);
            float rarity = logf(-logf(fminf(fmaxf(share, 1e-6F), 0.99F)));
            if (level > 0) {
                rarity = fmaxf(rarity, lower + 1e-3F);
                const auto rungs =
                    static_cast<float>(level_counts::rung(level) - level_counts::rung(level - 1));
                tenth_rung += rungs * part_way(tenth, lower, rarity);
                hundredth_rung += rungs * part_way(hundredth, lower, rarity);
            }
            lower = rarity;
        }
        return tenth_rung + (hundredth_rung - tenth_rung - 1) * usual_rung;
    }

    GPURADAR_HOST_DEVICE static float part_way(float value, float from, float to)
    {
        return fminf(fmaxf((value - from) / (to - from), 0.0F), 1.0F);
    }
};

//! What turns power over threshold into power over rung 1, arranged as the multipliers are. It is 0
//! in the rows that aren't searched.
std::vector<float> spike_scales(const cfar_spec& spec);

} // namespace gr::gpuradar::engine
