// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <optional>

// Sinks that hand plots to other programs. Each writes a file, and publishes the same bytes on its
// message port "pdus", in PDUs that fit an Ethernet datagram and hold only whole plots.
namespace gr::gpuradar {

//! \brief Plots as JSON lines: an object for each, with the columns of plots.csv and "utc", which
//! is the middle of the CPI. What nothing supplies is null.
class GPURADAR_API json_sink : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<json_sink>;

    //! \param path empty for no file
    //! \param start_time of time 0, in seconds since 1970 UTC
    static sptr make(const layout& plots, const std::string& path = "",
                     std::optional<double> start_time = {}, const placement& where = {});
};

//! What CAT048 could and couldn't carry, over all runs.
struct asterix_totals {
    uint64_t plots = 0;           //!< encoded
    uint64_t out_of_range = 0;    //!< left out: not from 0 to 256 NM
    uint64_t too_fast = 0;        //!< encoded with no speed: not from −512 to 511 m/s
    uint64_t without_azimuth = 0; //!< left out: a record must have one
    uint64_t repeated = 0; //!< left out: a stronger plot in another channel is the same target
};

//! \brief Plots as ASTERIX CAT048 data blocks, with the items 010, 140, 020, 040 and 120. A
//! target that several channels or beams detect is sent once.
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

    virtual asterix_totals totals() const = 0;
};

} // namespace gr::gpuradar
