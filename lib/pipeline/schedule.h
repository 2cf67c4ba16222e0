// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/checks.h"
#include "device/engine.h"

#include <gnuradio/gpuradar/change_together.h>

#include <map>
#include <mutex>
#include <optional>

namespace gr::gpuradar {

//! What change_together() needs of a schedule. A setter makes a draft, and all drafts are booked
//! at once, with every schedule locked so that no block can begin a CPI in between.
class any_schedule
{
public:
    any_schedule() = default;
    any_schedule(const any_schedule&) = delete;
    any_schedule& operator=(const any_schedule&) = delete;
    virtual ~any_schedule();

protected:
    //! Makes this schedule part of the change that this thread is making.
    void enlist();
    bool is_enlisted() const;

    mutable std::mutex d_mutex;

private:
    friend class open_change;

    //! These two are called with d_mutex held.
    virtual uint64_t earliest() const = 0;
    virtual void book_draft(uint64_t cpi) = 0;
    //! Destroys the draft and the settings that are past, which can take a while.
    virtual void tidy() = 0;
};

//! A block's setting, and the changes that setters have booked for later CPIs.
template <typename Setting>
class schedule : public any_schedule
{
public:
    explicit schedule(Setting first) { d_settings.emplace(0, std::move(first)); }

    //! Replaces the first setting. For a block's constructor.
    void reset(Setting first) { d_settings.at(0) = std::move(first); }

    Setting latest() const { return is_enlisted() ? *d_draft : at(UINT64_MAX); }

    //! The setting of a CPI that hasn't begun.
    Setting at(uint64_t cpi) const
    {
        const std::lock_guard lock(d_mutex);
        const auto next = d_settings.upper_bound(cpi);
        return (next == d_settings.begin() ? next : std::prev(next))->second;
    }

    //! Books make(latest()) from \p at_cpi on, and returns that CPI. The work of \p make, and of
    //! destroying old settings, falls on the caller and doesn't hold up the block.
    template <typename Make>
    uint64_t change(int64_t at_cpi, Make make)
    {
        return change_together(
            [&] {
                d_draft = make(latest());
                enlist();
            },
            at_cpi);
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

    //! Replaces current(). For the block's own thread, when its stream brings a change.
    void amend(Setting made)
    {
        const std::lock_guard lock(d_mutex);
        std::swap(*d_current, made);
    }

private:
    uint64_t earliest() const override { return std::max(d_begun, d_settings.rbegin()->first); }

    void book_draft(uint64_t cpi) override
    {
        std::swap(d_settings.try_emplace(cpi, *d_draft).first->second, *d_draft);
        while (d_settings.size() > 1 && std::next(d_settings.begin())->first < d_begun)
            d_past.insert(d_settings.extract(d_settings.begin()));
    }

    void tidy() override
    {
        d_draft.reset();
        d_past.clear();
    }

    //! A stream that goes back has the latest setting throughout. Blocks stop at different CPIs, so
    //! only that leaves them all in agreement.
    void start_over()
    {
        auto latest = d_settings.extract(std::prev(d_settings.end()));
        d_settings.clear();
        latest.key() = 0;
        d_settings.insert(std::move(latest));
    }

    std::map<uint64_t, Setting> d_settings;
    Setting* d_current = nullptr;
    uint64_t d_begun = 0; //!< one past the last CPI that has begun
    // Only the thread that is making a change touches these.
    std::optional<Setting> d_draft;
    std::map<uint64_t, Setting> d_past;
};

} // namespace gr::gpuradar
