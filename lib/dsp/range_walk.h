// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <algorithm>
#include <cmath>

namespace gr::gpuradar::design {

//! Whether range walk is undone in \p map. Its rows then run on past the folds of Doppler.
inline bool is_unfolded(const layout& map)
{
    return map.doppler.bins > 0 && map.rows > map.doppler.bins;
}

/*!
 * The bands of an unfolded map's rows. All of a band's rows have the walk of its middle bin undone.
 * The walk differs by at most a cell across a band. A band is also at most half a fold, or a target
 * at its edge would fit the next fold's as well. Band 0 is centred on zero Doppler, so what stands
 * still isn't moved.
 */
class walk_bands
{
public:
    explicit walk_bands(const layout& map)
        : d_step(map.range_rate_mps(1) * map.cpi_duration_s() / map.range_step),
          d_rows(static_cast<int>(
              std::clamp<double>(1 / std::abs(d_step), 1, (map.doppler.bins + 1) / 2.0)))
    {
    }

    int rows() const { return d_rows; }
    int band_of(int bin) const
    {
        const int from_first = bin - first_bin(0);
        return static_cast<int>(std::floor((from_first + 0.5) / d_rows));
    }
    int first_bin(int band) const { return band * d_rows - d_rows / 2; }

    //! The cells by which a target in \p bin recedes in a CPI.
    double walk(double bin) const { return bin * d_step; }
    //! The cells that a target in \p bin still crosses, as the row of bin \p seen shows it.
    double walk_left(int bin, int seen) const
    {
        return std::abs(walk(bin - band_of(seen) * d_rows));
    }

private:
    double d_step;
    int d_rows;
};

} // namespace gr::gpuradar::design
