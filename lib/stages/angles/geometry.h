// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/angles/spec.h"

#include <gnuradio/gpuradar/angle_finder.h>

namespace gr::gpuradar {

//! The virtual array: each transmitter's place plus each receiver's, in wavelengths.
class array_geometry
{
public:
    //! Refuses an array that can't tell directions, or doesn't fit \p maps.
    array_geometry(const layout& maps, const antenna_places& receivers, antenna_places transmitters,
                   const real_taps& polarity);

    int turns() const { return d_turns; }
    bool has_width() const { return d_axes[0].steps > 0; }
    bool has_height() const { return d_axes[1].steps > 0; }

    //! Of the directions that the array can't tell apart, the one nearest to boresight.
    std::array<double, 2> nearest_alias(engine::direction towards) const;

    engine::angle_spec spec() const;

private:
    struct axis {
        double period; //!< of the cosine, at which the phases repeat; infinite if they never do
        int steps;     //!< of the grid, on each side of boresight

        double reach() const { return std::min(period / 2, 1.0); }
    };

    static axis axis_of(real_taps places);

    int d_rows;
    int d_turns;
    std::vector<engine::array_element> d_elements;
    std::array<axis, 2> d_axes{};
};

} // namespace gr::gpuradar
