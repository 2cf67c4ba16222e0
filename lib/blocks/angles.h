// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>

namespace gr::gpuradar {

//! An angle that may be unknown, which counts as 0 once an \p offset is known.
inline double offset_angle(double angle, double offset)
{
    return (std::isnan(angle) ? 0.0 : angle) + offset;
}

} // namespace gr::gpuradar
