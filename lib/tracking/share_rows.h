// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <sched.h>
#include <vector>

namespace gr::gpuradar::tracking {

//! Calls body(row) for each of so many rows, in any order. Where they are many and the caller may
//! run on several cores, a few more threads help.
template <typename Body>
void share_rows(size_t rows, const Body& body)
{
    constexpr size_t least_share = 100, most_threads = 4, handful = 16;
    size_t threads = std::min(rows / least_share, most_threads);
    if (cpu_set_t cores; threads > 1 && sched_getaffinity(0, sizeof cores, &cores) == 0)
        threads = std::min<size_t>(threads, CPU_COUNT(&cores));

    std::atomic<size_t> next{0};
    const auto work = [&] {
        for (size_t first = 0; (first = next.fetch_add(handful)) < rows;)
            for (size_t row = first; row < std::min(first + handful, rows); ++row)
                body(row);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < threads)
        helpers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& helper : helpers)
        helper.get();
}

} // namespace gr::gpuradar::tracking
