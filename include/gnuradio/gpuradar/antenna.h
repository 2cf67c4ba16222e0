// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <optional>

namespace gr::gpuradar {

//! Where the antenna looks during one CPI.
struct pointing {
    double azimuth_deg;   //!< clockwise from north; NaN if not given
    double elevation_deg; //!< NaN if not given
    int position;         //!< which of antenna::positions() this is
};

//! The antenna's pointing, as a function of the CPI index.
class GPURADAR_API antenna
{
public:
    //! Pointing that isn't known: one position, and no angles.
    antenna() = default;
    static antenna fixed(double azimuth_deg, std::optional<double> elevation_deg = {});
    //! Visits each position in turn for \p dwell_cpis. \p elevations_deg is empty, or has one value
    //! for all positions, or one for each.
    static antenna stepped(const std::vector<double>& azimuths_deg,
                           const std::vector<double>& elevations_deg = {}, int dwell_cpis = 1);
    //! Turns at \p rpm, clockwise if positive, from \p azimuth_deg at time 0. The circle has
    //! \p sectors positions; 0 gives as many as there are whole CPIs in a turn, 4096 at most.
    static antenna rotating(double rpm, double azimuth_deg = 0.0,
                            std::optional<double> elevation_deg = {}, int sectors = 0);

    int positions(const layout& stream) const;
    //! The pointing at the middle of the CPI.
    pointing at(const layout& stream, uint64_t cpi) const;
    //! The number of the scan that \p cpi is in. It rises whenever the beam moves to another
    //! position, or with each CPI if the beam never moves.
    uint64_t visit(const layout& stream, uint64_t cpi) const;
    //! The whole CPIs in which a turning beam crosses a sector, and at least 1.
    int sector_cpis(const layout& stream) const;

    double rpm() const { return d_rpm; } //!< 0 unless it turns
    int dwell_cpis() const { return d_dwell_cpis; }
    //! Where a turning antenna points at \p time_s, from 0 to 360.
    double azimuth_at(double time_s) const;
    //! The look that holds the middle of \p cpi. A look is a turn from north, a round of the listed
    //! positions, or else a round of the PRFs. Time 0 is in look 0.
    uint64_t look(const layout& stream, uint64_t cpi) const;
    double look_end_s(const layout& stream, uint64_t look) const;
    double look_s(const layout& stream) const; //!< from one look to the next

private:
    uint64_t look_cpis(const layout& stream) const;
    double turned_at_start() const;

    std::vector<double> d_azimuths_deg;
    std::vector<double> d_elevations_deg;
    int d_dwell_cpis = 1;
    double d_rpm = 0.0;
    int d_sectors = 0;
};

} // namespace gr::gpuradar
