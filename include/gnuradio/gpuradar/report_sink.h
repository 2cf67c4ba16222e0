// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>
#include <gnuradio/gpuradar/report.h>

namespace gr::gpuradar {

//! What a sink has been given, over all runs.
struct sink_totals {
    uint64_t cpis = 0;            //!< with results
    uint64_t cpis_not_finite = 0; //!< dropped for a NaN or an infinity
    uint64_t cpis_overflowed = 0; //!< whose report had too little capacity
    uint64_t cells_tested = 0;
    uint64_t found = 0;
    uint64_t stored = 0;
    double last_arrival = 0.0; //!< s on the monotonic clock
    uint64_t tracks = 0;       //!< the highest track number
};

template <typename Record>
struct kept_report {
    report_header header;
    double arrival; //!< s on the monotonic clock
    std::vector<Record> records;
    std::string appendix{}; //!< the module's own bytes: the evidence for each class, if any
    //! Behind a plot_classifier, each record's likeliest class and its probability.
    std::vector<std::pair<std::string, double>> classes{};
};

/*!
 * \brief Writes reports as CSV, keeps them for the program, and publishes them.
 *
 * The message port "pdus" has a PDU for each CPI: a dictionary of cpi, time_s, status and found,
 * with a vector for each CSV column, and the records as bytes. The file only ever holds whole
 * lines. Targets have a PDU only when there are some, and tracks one for each look. In those,
 * time_s is a column like the others. Behind a plot_classifier, the last columns are class and
 * class_score.
 */
template <typename Record>
class GPURADAR_API report_sink : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<report_sink>;

    //! \param path of the CSV file; empty for none
    //! \param keep the newest so many reports for take(); −1 for all
    static sptr make(const layout& input, const std::string& path = "", int keep = 0,
                     const placement& where = {});

    virtual sink_totals totals() const = 0;
    //! Returns and forgets the reports that were kept.
    virtual std::vector<kept_report<Record>> take() = 0;
};

using detection_sink = report_sink<detection>;
using plot_sink = report_sink<plot>;
using target_sink = report_sink<target_record>;
using track_sink = report_sink<track_record>;

} // namespace gr::gpuradar
