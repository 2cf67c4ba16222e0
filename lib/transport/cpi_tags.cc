// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/cpi_tags.h"

#include <boost/container_hash/hash.hpp>

namespace gr::gpuradar::transport {

changed_pulse::sptr changed_pulse::of(const range_filters& filters)
{
    return std::make_shared<changed_pulse>(
        changed_pulse{id_of(filters), filters.replica, filters.filter});
}

uint64_t changed_pulse::id_of(const range_filters& filters)
{
    return boost::hash_value(std::tie(filters.replica, filters.filter));
}

range_filters changed_pulse::applied_to(range_filters filters) const
{
    filters.replica = replica;
    filters.filter = filter;
    return filters;
}

const pmt::pmt_t& cpi_tag::key()
{
    static const pmt::pmt_t name = pmt::intern("gpuradar_cpi");
    return name;
}

// Plain PMTs only, so that stock blocks can print, store and send the tag.
gr::tag_t cpi_tag::write(const layout& stream, uint64_t cpi, uint64_t offset,
                         const changed_pulse* pulse, int lacking)
{
    pmt::pmt_t parts = pmt::list3(pmt::from_uint64(stream.hash()), pmt::from_uint64(cpi),
                                  pmt::from_double(stream.time_s(cpi)));
    if (pulse != nullptr)
        for (const complex_taps* taps : {&pulse->replica, &pulse->filter})
            parts = pmt::list_add(parts, pmt::init_c64vector(taps->size(), *taps));
    if (lacking > 0)
        parts = pmt::list_add(parts, pmt::from_long(lacking));
    gr::tag_t tag;
    tag.offset = offset;
    tag.key = key();
    tag.value = pmt::to_tuple(parts);
    return tag;
}

cpi_tag cpi_tag::read(const gr::tag_t& tag)
{
    cpi_tag said{pmt::to_uint64(pmt::tuple_ref(tag.value, 0)),
                 pmt::to_uint64(pmt::tuple_ref(tag.value, 1)), nullptr};
    const size_t parts = pmt::length(tag.value);
    if (parts % 2 == 0)
        said.lacking = static_cast<int>(pmt::to_long(pmt::tuple_ref(tag.value, parts - 1)));
    if (parts > 4) {
        range_filters filters;
        filters.replica = pmt::c64vector_elements(pmt::tuple_ref(tag.value, 3));
        filters.filter = pmt::c64vector_elements(pmt::tuple_ref(tag.value, 4));
        said.pulse = changed_pulse::of(filters);
    }
    return said;
}

} // namespace gr::gpuradar::transport
