// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/flight.h"
#include "scene/scene_checks.h"

#include <gnuradio/gpuradar/antenna.h>

#include <Eigen/Core>

namespace gr::gpuradar::simulation {

//! A direction, in degrees from where the antenna points.
struct offsets {
    double azimuth;
    double elevation;
};

//! How the receiver's channels see each direction.
class beam_pattern
{
public:
    beam_pattern(const layout& pulses, const scene& shown, const antenna& mount);

    //! Where the antenna points at the middle of \p cpi. An angle that isn't given is 0.
    pointing looks(uint64_t cpi) const;
    //! How fast the beam moves during a CPI, clockwise.
    double sweep_deg_s() const { return d_sweep_deg_s; }
    //! The standard deviation in Hz that the beam's motion gives to the spectrum of clutter.
    double sweep_width_hz() const;

    //! Out and back, over that on boresight.
    double gain_db(const offsets& off) const;
    //! Each channel's echo over channel 0's.
    Eigen::RowVectorXcd channel_gains(const offsets& off) const;
    //! Between two channels, of clutter that fills the beam, over channel 0's power.
    double clutter_covariance(int first, int second) const;
    //! Between all channels, of clutter in \p sector alone, with the beam at \p azimuth_deg.
    Eigen::MatrixXcd sector_covariance(const std::array<double, 2>& sector,
                                       double azimuth_deg) const;

    //! A direction, and its share of the power of clutter that fills the beam.
    struct ray {
        double azimuth;
        double share;
    };
    //! The clutter in \p sector, or else all round, with the beam at \p azimuth_deg. The rays are
    //! close enough for the array to move \p travel wavelengths, out and back.
    std::vector<ray> rays(const std::optional<std::array<double, 2>>& sector, double azimuth_deg,
                          double travel) const;

private:
    std::vector<ray> rays_in(const std::array<double, 2>& sector, double azimuth_deg,
                             double travel) const;

    layout d_pulses;
    antenna d_mount;
    double d_sweep_deg_s;
    receiver_kind d_kind;
    int d_channels;
    std::optional<double> d_spread_deg; // the two-way power pattern's standard deviation
    std::array<double, 2> d_slopes;
    double d_spacing_wavelengths;
    //! {across, up} in wavelengths from element 0; empty for a uniform line.
    std::vector<std::array<double, 2>> d_places;
    double d_aperture = 0.0; // wavelengths across
};

inline offsets offsets_of(const sighting& seen, const pointing& looks)
{
    return {std::remainder(seen.azimuth_deg - looks.azimuth_deg, 360.0),
            seen.elevation_deg - looks.elevation_deg};
}

} // namespace gr::gpuradar::simulation
