// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <deque>
#include <mutex>
#include <utility>

namespace gr::gpuradar {

//! The last eight results of a slow function, for any thread.
template <typename Key, typename Result>
class recent_results
{
public:
    //! The result for \p key, from compute() unless it is known.
    template <typename Compute>
    Result get(Key key, Compute compute)
    {
        constexpr size_t kept = 8;
        const std::lock_guard lock(d_mutex);
        for (const auto& [known, result] : d_results)
            if (known == key)
                return result;
        d_results.emplace_front(std::move(key), compute());
        if (d_results.size() > kept)
            d_results.pop_back();
        return d_results.front().second;
    }

private:
    std::mutex d_mutex;
    std::deque<std::pair<Key, Result>> d_results;
};

} // namespace gr::gpuradar
