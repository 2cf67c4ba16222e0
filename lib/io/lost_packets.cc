// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/lost_packets.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace gr::gpuradar::io {

namespace {

// A packet has 91 grains. A grain has a word of every lane, so an unused lane doesn't silence it.
constexpr size_t grain = 16;
constexpr size_t least_grains = 90; // that a packet covers, wherever the file begins

// A recorder that reorders may toggle each word's highest bit.
constexpr uint64_t other_bits = 0x7FFF7FFF7FFF7FFF;

bool is_silent(const std::byte* from, size_t bytes = grain)
{
    std::array<uint64_t, 2> words{};
    std::memcpy(words.data(), from, bytes);
    return ((words[0] | words[1]) & other_bits) == 0;
}

} // namespace

lost_packets::lost_packets(size_t item_size)
    : d_item_size(item_size), d_most_held((least_grains + 2) * grain / item_size + 1)
{
}

void lost_packets::restore(std::byte* to) const { std::copy(d_held.begin(), d_held.end(), to); }

std::vector<lost_packets::span> lost_packets::runs_in(const std::byte* data, uint64_t first,
                                                      size_t count) const
{
    const size_t bytes = count * d_item_size;
    const size_t lead = (grain - first % grain * d_item_size % grain) % grain;
    const size_t grains = bytes > lead ? (bytes - lead) / grain : 0;
    const auto silent = [&](size_t index) { return is_silent(data + lead + index * grain); };
    std::vector<span> runs;
    for (size_t probe = least_grains - 1; probe < grains; probe += least_grains) {
        if (!silent(probe))
            continue;
        size_t begin = probe;
        while (begin > 0 && silent(begin - 1))
            --begin;
        while (probe < grains && silent(probe))
            ++probe;
        if (probe - begin >= least_grains)
            runs.emplace_back(first + (lead + begin * grain) / d_item_size,
                              first + (lead + probe * grain + d_item_size - 1) / d_item_size);
    }
    return runs;
}

std::vector<lost_packets::span> lost_packets::sift(std::byte* data, uint64_t first, size_t count,
                                                   bool is_last)
{
    const auto at = [&](uint64_t item) { return data + (item - first) * d_item_size; };
    const uint64_t end = first + count;
    const size_t word = std::min<size_t>(2, d_item_size);
    const bool may_go_on = !is_last && is_silent(at(end) - word, word);
    const uint64_t decided = may_go_on ? end - std::min(count, d_most_held) : end;
    std::vector<span> runs = runs_in(data, first, count);
    runs.insert(runs.begin(), {first, std::max(first, d_lost_until)});
    d_held.assign(at(decided), at(end));
    d_held_first = decided;

    std::vector<span> kept;
    std::byte* to = data;
    uint64_t next = first;
    const auto keep_until = [&](uint64_t stop) {
        if (next >= stop)
            return;
        if (to != at(next))
            std::memmove(to, at(next), (stop - next) * d_item_size);
        to += (stop - next) * d_item_size;
        kept.emplace_back(std::exchange(next, stop), stop);
    };
    if (decided > first && !std::exchange(d_has_begun, true))
        keep_until(first + 1);
    for (const auto& [begin, stop] : runs) {
        if (begin >= decided)
            break;
        keep_until(begin);
        d_lost_until = std::max(d_lost_until, stop);
        next = std::max(next, is_last ? std::min(stop, end - 1) : stop);
    }
    keep_until(decided);
    return kept;
}

} // namespace gr::gpuradar::io
