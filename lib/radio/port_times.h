// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/checks.h"
#include "core/clock.h"
#include "transport/input_tags.h"

#include <map>

namespace gr::gpuradar {

//! Checks that a block's sample streams are at one time, for a block that goes by input 0's tags.
//! An input without tags is taken to keep pace with the others.
class port_times
{
public:
    explicit port_times(double sample_rate) : d_sample_rate(sample_rate) {}

    void forget() { d_starts.clear(); }

    //! Reads the tags on the next sample of \p ports inputs. Cuts \p items short before a later
    //! one.
    void check(gr::block& block, int ports, int& items)
    {
        for (int port = 0; port < ports && ports > 1; ++port) {
            const uint64_t first = block.nitems_read(port);
            transport::input_tags(block, d_tags, port, first, first + items, rx_time::key());
            for (const gr::tag_t& tag : d_tags) {
                if (tag.offset > first)
                    items = std::min(items, static_cast<int>(tag.offset - first));
                else
                    d_starts[port] = rx_time::read(tag.value) * d_sample_rate - first;
            }
        }
        for (const auto& [port, start] : d_starts) {
            const auto apart = static_cast<double>(start - d_starts.begin()->second);
            require(std::abs(apart) < 0.5,
                    "the rx_time tags put input {} {:.0f} samples from input {}; feed this block "
                    "from one radio, or use a block for each",
                    port, apart, d_starts.begin()->first);
        }
    }

private:
    double d_sample_rate;
    std::map<int, long double> d_starts; //!< by input: the time of its item 0, in samples
    std::vector<gr::tag_t> d_tags;
};

} // namespace gr::gpuradar
