// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <gnuradio/tags.h>

namespace gr::gpuradar::transport {

//! The waveform and filter that pulse compression has changed to since it was made.
struct changed_pulse {
    using sptr = std::shared_ptr<const changed_pulse>;

    uint64_t id; //!< id_of() the two, so that blocks needn't compare them for every batch
    complex_taps replica;
    complex_taps filter;

    static sptr of(const range_filters& filters);
    static uint64_t id_of(const range_filters& filters);
    range_filters applied_to(range_filters filters) const;
};

//! The tag that says which layout a stream has and which CPI starts here.
struct cpi_tag {
    uint64_t hash;
    uint64_t cpi;
    changed_pulse::sptr pulse; //!< null until the waveform changes
    int lacking = 0;           //!< the CPIs that are missing from each sum, until the next tag

    static const pmt::pmt_t& key();
    static gr::tag_t write(const layout& stream, uint64_t cpi, uint64_t offset,
                           const changed_pulse* pulse = nullptr, int lacking = 0);
    static cpi_tag read(const gr::tag_t& tag);
};

} // namespace gr::gpuradar::transport
