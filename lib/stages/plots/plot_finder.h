// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/survey.h"
#include "detect/zones.h"

#include <memory>

namespace gr::gpuradar {

//! Turns one CPI's detections into one plot per target.
class plot_finder
{
public:
    /*!
     * \param detections the layout of the reports
     * \param resolve_db touching peaks stay two if the dip between them is this far under
     *        the weaker
     * \param reject_sidelobes drop peaks that stronger ones' sidelobes explain
     */
    plot_finder(const layout& detections, double resolve_db, bool reject_sidelobes);
    ~plot_finder();

    //! The plots, in report order and with angles of NaN. Valid until the next call. CFAR
    //! searched no row that is nearer zero Doppler than \p slowest_bin.
    const std::vector<plot>& find(const detection* detections, size_t count,
                                  const design::survey* surveys = nullptr, size_t survey_count = 0,
                                  int slowest_bin = 0);
    //! The cells that are taken off a plot's range for each hertz of its Doppler.
    float coupling() const;

    //! Has find() drop the slopes of what lies in the \p zones of \p cpi.
    void heed(const zone_map& zones, uint64_t cpi);

private:
    struct parts;
    std::unique_ptr<parts> d_parts;
};

} // namespace gr::gpuradar
