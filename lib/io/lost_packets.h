// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace gr::gpuradar::io {

//! Takes the zeros that stand for a DCA1000's lost packets out of a stream, a read at a time.
class lost_packets
{
public:
    using span = std::pair<uint64_t, uint64_t>; //!< the first item, and one past the last

    explicit lost_packets(size_t item_size);

    //! The most items that one read can leave undecided.
    size_t most_held() const { return d_most_held; }
    //! The items that the last read left undecided, as a run of zeros may begin in them.
    span held() const { return {d_held_first, d_held_first + d_held.size() / d_item_size}; }
    //! Writes those items, which the next read is to follow.
    void restore(std::byte* to) const;

    /*!
     * Closes up the \p count items at \p data, which are the stream's from \p first on.
     * Returns the spans that are left there, one after another.
     *
     * The stream's first and last item always stay, so that a loss at either end shows as a gap.
     */
    std::vector<span> sift(std::byte* data, uint64_t first, size_t count, bool is_last);

private:
    std::vector<span> runs_in(const std::byte* data, uint64_t first, size_t count) const;

    size_t d_item_size, d_most_held;
    std::vector<std::byte> d_held;
    uint64_t d_held_first = 0;
    uint64_t d_lost_until = 0; //!< the end of the latest run
    bool d_has_begun = false;
};

} // namespace gr::gpuradar::io
