// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/blanker/mending.h"
#include "stages/blanker/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

// Takes a CPI at a time, so that it stays in the cache.
class cpi_blanker : public transform
{
public:
    explicit cpi_blanker(const blanker_spec& spec)
        : d_shape(spec.shape), d_tally(spec.tally),
          d_hits(size_t{1} * d_shape.tiles() * d_shape.rows), d_powers(d_hits.size()),
          d_changes(d_hits.size()), d_usual_powers(d_shape.tiles()),
          d_usual_changes(d_shape.tiles()), d_search{d_shape,
                                                     spec.threshold,
                                                     d_powers.data(),
                                                     d_changes.data(),
                                                     d_usual_powers.data(),
                                                     d_usual_changes.data(),
                                                     d_hits.data()}
    {
        d_tally->samples = std::make_shared<std::atomic<uint64_t>>(0);
        d_tally->blanked = std::make_shared<std::atomic<uint64_t>>(0);
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const int skipped = d_tally->skipped(cpis);
        for (int i = 0; i < cpis.count; ++i) {
            const uint64_t blanked = blank(from_cpi(in, i), from_cpi(out, i));
            if (i >= skipped) {
                *d_tally->samples += uint64_t{1} * d_shape.rows * d_shape.cells;
                *d_tally->blanked += blanked;
            }
        }
    }

private:
    cube from_cpi(cube rows, int cpi) const
    {
        for (std::byte*& channel : rows.channel)
            channel += rows.pitch * d_shape.rows * cpi;
        return rows;
    }

    // Returns the samples that it has blanked.
    uint64_t blank(const cube& in, const cube& out) const
    {
        const int tiles = d_shape.tiles();
        for (int row = 0; row < d_shape.rows; ++row) {
            for (int channel = 0; channel < d_shape.channels; ++channel)
                std::copy_n(in.row<const float>(channel, row), d_shape.cells * d_shape.parts,
                            out.row<float>(channel, row));
            for (int tile = 0; tile < tiles; ++tile)
                d_search.measure(in, 0, row, tile);
        }
        for (int tile = 0; tile < tiles; ++tile)
            d_search.find_usual(
                0, tile, [rows = d_search.shape.rows](const float* levels, float limit) {
                    return std::count_if(levels, levels + rows,
                                         [=](float level) { return level < limit; });
                });
        uint64_t blanked = 0;
        for (int tile = 0; tile < tiles; ++tile) {
            for (int row = 0; row < d_shape.rows; ++row)
                blanked += d_search.judge(0, row, tile) ? d_shape.width(tile) : 0;
            for (int row = 0; row < d_shape.rows; ++row)
                if (d_hits[d_search.place(0, row, tile)] != 0)
                    blanking::tile_mender<cube>(d_search, in, 0, row, tile).mend(out);
        }
        return blanked;
    }

    blanking::tiling d_shape;
    std::shared_ptr<blanker_tally> d_tally;
    std::vector<uint8_t> d_hits;
    std::vector<float> d_powers, d_changes, d_usual_powers, d_usual_changes;
    blanking::tile_search d_search;
};

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const blanker_spec& spec)
{
    return std::make_unique<cpi_blanker>(spec);
}

} // namespace gr::gpuradar::engine::cpu
