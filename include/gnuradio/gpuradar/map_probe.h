// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <optional>

namespace gr::gpuradar {

//! A map's power, as the greatest in each tile.
struct map_frame {
    uint64_t cpi;
    int tile_rows, tile_cells;
    int channels, rows, cells;
    std::vector<float> power; //!< [channel][row][cell]
};

//! \brief Takes a shrunken map now and then, for display. The others pass at no cost, and only the
//! shrunken one leaves the GPU.
class GPURADAR_API map_probe : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<map_probe>;

    //! \param interval the least time between frames, in seconds
    static sptr make(const layout& input, int max_rows = 256, int max_cells = 1024,
                     double interval = 0.05, const placement& where = {});

    //! The newest frame, if there has been one. A stream that runs to its end leaves its last map.
    virtual std::optional<map_frame> frame() const = 0;
};

} // namespace gr::gpuradar
