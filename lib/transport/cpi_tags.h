// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <gnuradio/tags.h>

namespace gr::gpuradar::transport {

//! The tag that says which layout a stream has and which CPI starts here.
struct cpi_tag {
    uint64_t hash;
    uint64_t cpi;

    static const pmt::pmt_t& key()
    {
        static const pmt::pmt_t name = pmt::intern("gpuradar_cpi");
        return name;
    }

    static gr::tag_t write(const layout& stream, uint64_t cpi, uint64_t offset)
    {
        gr::tag_t tag;
        tag.offset = offset;
        tag.key = key();
        tag.value = pmt::make_tuple(pmt::from_uint64(stream.hash()), pmt::from_uint64(cpi),
                                    pmt::from_double(stream.time_s(cpi)));
        return tag;
    }

    static cpi_tag read(const gr::tag_t& tag)
    {
        return {pmt::to_uint64(pmt::tuple_ref(tag.value, 0)),
                pmt::to_uint64(pmt::tuple_ref(tag.value, 1))};
    }
};

} // namespace gr::gpuradar::transport
