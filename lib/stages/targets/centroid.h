// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/targets/echo.h"

// The azimuths of objects that a beam has passed over, from the levels of their echoes.
namespace gr::gpuradar::targets {

//! An unfolded echo, and the PRF that it is from.
struct sighting : echo {
    int entry;
};

using sightings = std::vector<sighting>;

//! Whether an object whose strongest echo is \p peak, and which may fade, can have given \p other.
bool explains(const echo& peak, const echo& other, double beamwidth_deg);

//! One object's azimuth. Without a beamwidth, or with measured azimuths, it is a weighted mean.
double azimuth_of(const sightings& object, double beamwidth_deg);

//! Splits echoes of one range and rate into objects, where one can't have given them all.
std::vector<sightings> objects_in(sightings echoes, double beamwidth_deg);

} // namespace gr::gpuradar::targets
