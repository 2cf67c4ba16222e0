// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/radar_block.h>

#include <optional>

// Sinks that hand plots, targets or tracks to other programs. Each writes a file, and publishes the
// same bytes on its message port "pdus", in PDUs that fit an Ethernet datagram and hold only whole
// records.
namespace gr::gpuradar {

//! \brief JSON lines: an object for each record, with the columns of its CSV file and "utc", which
//! is when its position holds. What nothing supplies is null.
class GPURADAR_API json_sink : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<json_sink>;

    //! \param path empty for no file
    //! \param start_time of time 0, in seconds since 1970 UTC
    static sptr make(const layout& plots, const std::string& path = "",
                     std::optional<double> start_time = {}, const placement& where = {});
};

//! Where a radar stands, on WGS 84.
struct site {
    double latitude_deg;
    double longitude_deg;
};

//! What ASTERIX could and couldn't carry, over all runs.
struct asterix_totals {
    uint64_t plots = 0;           //!< encoded, as are targets and tracks
    uint64_t out_of_range = 0;    //!< left out: not from 0 to 256 NM, or a track past 4,194 km
    uint64_t too_fast = 0;        //!< encoded with no speed: not from −512 to 511 m/s
    uint64_t without_azimuth = 0; //!< left out: a record must have one
    uint64_t repeated = 0; //!< left out: a stronger plot in another channel is the same target
};

//! \brief ASTERIX data blocks. Plots and targets become CAT048, and tracks CAT062. An object that
//! has plots in several channels or beams is sent once.
class GPURADAR_API asterix_sink : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<asterix_sink>;

    /*!
     * \param path empty for no file
     * \param start_time of time 0, in seconds since 1970 UTC; without it, time 0 is midnight
     * \param sac, sic the radar's system area and identification codes, from 0 to 255
     * \param simulated marks every plot as simulated
     */
    static sptr make(const layout& plots, const std::string& path = "",
                     std::optional<double> start_time = {}, int sac = 0, int sic = 0,
                     bool simulated = false, const placement& where = {});
    //! \param pointing if it turns, targets come with CAT034 north markers and sector crossings
    //! \param place gives tracks their latitude and longitude
    static sptr make(const layout& reports, const std::string& path,
                     std::optional<double> start_time, int sac, int sic, bool simulated,
                     const antenna& pointing, std::optional<site> place,
                     const placement& where = {});

    virtual asterix_totals totals() const = 0;
};

} // namespace gr::gpuradar
