// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/api.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

namespace gr::gpuradar {

//! What a tracker knows of its radar and of the objects. Those that are 0 here must be set.
struct tracker_settings {
    double look_s = 0.0; //!< from one look to the next
    double range_sigma_m = 0.0;
    double azimuth_sigma_deg = 0.0;
    double range_rate_sigma_mps = 0.0;
    double max_speed_mps = 0.0;
    double max_turn_deg_s = 0.0;
    double max_acceleration_mps2 = 0.0;
    double max_gap_s = 0.0; //!< a track ends after so long without a target
    double detection_probability = 0.9;
    std::optional<double> false_targets_per_look; //!< counted, unless it is given
};

//! A target, as far as a tracker reads it.
struct tracker_target {
    double time_s = 0.0; //!< when the position holds
    double range_m = 0.0;
    double azimuth_deg = 0.0; //!< clockwise from north
    //! Positive when receding; NaN if unknown.
    double range_rate_mps = std::numeric_limits<double>::quiet_NaN();
    std::vector<float> evidence{}; //!< the log of each class's probability; empty without classes
};

//! A confirmed track at one time.
struct track {
    uint64_t number = 0; //!< from 1, in the order of confirmation, and never used again
    double east_m = 0.0;
    double north_m = 0.0;
    double east_mps = 0.0;
    double north_mps = 0.0;
    double turn_deg_s = 0.0;       //!< clockwise
    double position_sigma_m = 0.0; //!< the rms distance that is expected from the true position
    uint64_t targets = 0;          //!< how many it has taken
    uint64_t misses = 0;           //!< looks since the last of them, apart from gaps
};

/*!
 * \brief Follows objects in the plane from look to look.
 *
 * The same looks give the same tracks, whatever the order of a look's targets. A bad argument
 * throws std::invalid_argument and changes nothing. One thread may use a tracker at a time.
 */
class GPURADAR_API tracker
{
public:
    static constexpr size_t most_targets = 1'000'000; //!< in a look
    static constexpr double most_range_m = 1e9;

    explicit tracker(const tracker_settings& settings);
    tracker(tracker&&) noexcept;
    tracker& operator=(tracker&&) noexcept;
    ~tracker();

    /*!
     * \brief Takes the targets of the look that ends at \p end_s, and gives tracks_at(end_s).
     *
     * A look that was searched and is empty counts as a miss for every track. Leave out a look that
     * wasn't searched: such a gap counts against none. A target's time may lie up to look_s outside
     * its look.
     */
    std::vector<track> look(double end_s, std::vector<tracker_target> targets);

    //! The confirmed tracks by number, predicted to a time that isn't before the last look's end.
    //! It leaves out those that would have been lost if the looks since then had been empty.
    std::vector<track> tracks_at(double time_s) const;

    //! The evidence of a confirmed track's targets, added up. Empty if they had none.
    std::vector<float> evidence_of(uint64_t number) const;

    //! All the tracks in memory: tentative, confirmed and lost.
    size_t held() const;

private:
    class engine;
    std::unique_ptr<engine> d_engine;
};

} // namespace gr::gpuradar
