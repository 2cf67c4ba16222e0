// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/radar_block.h>

#include <array>
#include <optional>
#include <utility>

namespace gr::gpuradar {

/*!
 * \brief Constant-false-alarm-rate detection on power or complex maps.
 *
 * Output 0 has a report of detections for each CPI. Then come, if asked for, a mask for each
 * searched channel, and then a threshold for each. The zones of layout::ignoring() are neither
 * searched nor trained on, and have infinite thresholds.
 */
class GPURADAR_API cfar : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<cfar>;

    /*!
     * \param kind "ca", "go", "so" or "os"
     * \param train_range, guard_range, train_doppler, guard_doppler cells on each side. The first
     *        two follow the width of the compressed pulse unless they are given
     * \param multiplier "exact" allows for the correlation of cells; "textbook" doesn't
     * \param os_rank OS takes the ⌈os_rank·N⌉th smallest of N training cells
     * \param capacity the most detections in a report; 0 for 1% of the cells, and at least 4096
     * \param spiky_clutter raises the threshold where the map's tail is heavier than noise's
     * \param min_speed_mps rows nearer zero Doppler aren't searched, and have infinite thresholds
     * \param pointing for zones in azimuth
     */
    static sptr make(const layout& input, const std::string& kind = "go", double pfa = 1e-6,
                     std::optional<int> train_range = {}, std::optional<int> guard_range = {},
                     int train_doppler = 0, int guard_doppler = 0,
                     const std::string& multiplier = "exact", double os_rank = 0.75,
                     int capacity = 0, bool mask = false, bool threshold = false,
                     const placement& where = {}, bool spiky_clutter = false,
                     double min_speed_mps = 0.0, const antenna& pointing = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, const std::string& kind, double pfa,
                        std::optional<int> train_range, std::optional<int> guard_range,
                        int train_doppler, int guard_doppler, const std::string& multiplier,
                        double os_rank, int capacity, bool mask, bool threshold,
                        bool spiky_clutter = false, double min_speed_mps = 0.0,
                        const antenna& pointing = {});

    //! {train_range, guard_range, train_doppler, guard_doppler} as a CFAR on \p input would use
    //! them, with defaults for those not given.
    static std::array<int, 4> window_cells(const layout& input, std::optional<int> train_range = {},
                                           std::optional<int> guard_range = {},
                                           int train_doppler = 0, int guard_doppler = 0);

    //! The signed Doppler bins of \p input that are searched with \p min_speed_mps.
    static std::vector<int> searched_bins(const layout& input, double min_speed_mps);

    //! The first and last cells whose thresholds in noise decide how far spiky_clutter raises those
    //! from \p first to \p last. A lane that shares the range must have their windows.
    static std::pair<int, int> spiky_region(int first, int last);

    //! Why a CFAR with these cells, as window_cells() gives them, wouldn't be one kernel with the
    //! mtd block that makes \p input; empty if it would. It builds nothing.
    static std::string why_not_fused(const layout& input, const std::string& kind,
                                     const std::array<int, 4>& cells, const placement& where = {});
    //! Whether it was one kernel with the mtd block in front of it, for the latest CPI.
    virtual bool was_fused() const = 0;

    //! The threshold over the noise estimate at a row and cell, as last set, and before spiky
    //! clutter raises it. It is the usual window's, which zones and partial echoes replace.
    virtual double multiplier(int row, int cell) const = 0;
    //! Changes the false-alarm probability from a CPI on. Returns that CPI.
    virtual uint64_t set_pfa(double pfa, int64_t at_cpi = next_cpi) = 0;
    //! Plans for a new waveform now. Otherwise the block does so when the stream's tags bring it,
    //! and the stream waits meanwhile.
    virtual uint64_t set_range_filters(const range_filters& filters, int64_t at_cpi = next_cpi) = 0;
};

} // namespace gr::gpuradar
