// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gr::gpuradar::io {

//! Runs of whole records, each small enough to cross Ethernet as one datagram.
using packets = std::vector<std::string>;

//! Adds \p record to the last packet, or to a new one that starts with \p heading.
inline void pack(packets& packed, std::string_view record, std::string_view heading = {})
{
    constexpr size_t most_bytes = 1400;
    if (packed.empty() || packed.back().size() + record.size() > most_bytes)
        packed.emplace_back(heading);
    packed.back() += record;
}

} // namespace gr::gpuradar::io
