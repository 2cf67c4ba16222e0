// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "design/checks.h"
#include "engine/stage.h"

#include <gnuradio/gpuradar/radar_block.h>

#include <map>
#include <mutex>

namespace gr::gpuradar {

//! A block's setting, and the changes that setters have booked for later CPIs.
template <typename Setting>
class schedule
{
public:
    explicit schedule(Setting first) { d_settings.emplace(0, std::move(first)); }

    Setting latest() const
    {
        const std::lock_guard lock(d_mutex);
        return d_settings.rbegin()->second;
    }

    //! Books make(latest()) from \p at_cpi on, and returns that CPI. The work of \p make, and of
    //! destroying old settings, falls on the caller and doesn't hold up the block.
    template <typename Make>
    uint64_t change(int64_t at_cpi, Make make)
    {
        check_range("at_cpi", at_cpi, next_cpi, INT64_MAX);
        const std::lock_guard one_setter(d_setter_mutex);
        Setting made = make(latest());
        std::map<uint64_t, Setting> past;
        const std::lock_guard lock(d_mutex);
        const uint64_t earliest = std::max(d_begun, d_settings.rbegin()->first);
        const uint64_t cpi = at_cpi == next_cpi ? earliest : at_cpi;
        require(
            cpi >= earliest,
            "at_cpi is {}, but must be {} or later, as earlier CPIs have begun or have a change "
            "booked",
            at_cpi, earliest);
        std::swap(d_settings.try_emplace(cpi, made).first->second, made);
        while (d_settings.size() > 1 && std::next(d_settings.begin())->first < d_begun)
            past.insert(d_settings.extract(d_settings.begin()));
        return cpi;
    }

    //! Makes current() the setting of the batch's first CPI. Returns how many CPIs it holds for.
    int begin(const engine::batch& cpis)
    {
        const std::lock_guard lock(d_mutex);
        if (cpis.first < d_begun)
            start_over();
        const auto next = d_settings.upper_bound(cpis.first);
        d_current = &std::prev(next)->second;
        uint64_t count = cpis.count;
        if (next != d_settings.end())
            count = std::min(count, (next->first - cpis.first - 1) / cpis.step + 1);
        d_begun = cpis.index(static_cast<int>(count) - 1) + 1;
        return static_cast<int>(count);
    }

    //! For the block's own thread, after begin().
    const Setting& current() const { return *d_current; }

private:
    //! A stream that goes back has the latest setting throughout. Blocks stop at different CPIs, so
    //! only that leaves them all in agreement.
    void start_over()
    {
        auto latest = d_settings.extract(std::prev(d_settings.end()));
        d_settings.clear();
        latest.key() = 0;
        d_settings.insert(std::move(latest));
    }

    mutable std::mutex d_mutex;
    std::mutex d_setter_mutex;
    std::map<uint64_t, Setting> d_settings;
    const Setting* d_current = nullptr;
    uint64_t d_begun = 0; //!< one past the last CPI that has begun
};

} // namespace gr::gpuradar
