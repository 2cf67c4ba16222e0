// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipeline/schedule.h"

#include <set>

namespace gr::gpuradar {

//! The change that a thread is making. There is one at a time in the whole process.
class open_change
{
public:
    static inline thread_local open_change* of_this_thread = nullptr;

    open_change() : d_turn(one_at_a_time()) { of_this_thread = this; }
    open_change(const open_change&) = delete;
    open_change& operator=(const open_change&) = delete;

    ~open_change()
    {
        of_this_thread = nullptr;
        for (any_schedule* each : schedules)
            each->tidy();
    }

    void ask_for(int64_t at_cpi)
    {
        if (at_cpi == next_cpi)
            return;
        require(d_at_cpi == next_cpi || d_at_cpi == at_cpi,
                "at_cpi is {} for one setter and {} for another, but one change has one CPI",
                d_at_cpi, at_cpi);
        d_at_cpi = at_cpi;
    }

    uint64_t book()
    {
        std::vector<std::unique_lock<std::mutex>> locks;
        uint64_t earliest = 0;
        for (any_schedule* each : schedules) {
            locks.emplace_back(each->d_mutex);
            earliest = std::max(earliest, each->earliest());
        }
        const uint64_t cpi = d_at_cpi == next_cpi ? earliest : d_at_cpi;
        require(
            cpi >= earliest,
            "at_cpi is {}, but must be {} or later, as earlier CPIs have begun or have a change "
            "booked",
            d_at_cpi, earliest);
        for (any_schedule* each : schedules)
            each->book_draft(cpi);
        return cpi;
    }

    std::set<any_schedule*> schedules;

private:
    static std::mutex& one_at_a_time()
    {
        static std::mutex mutex;
        return mutex;
    }

    std::lock_guard<std::mutex> d_turn;
    int64_t d_at_cpi = next_cpi;
};

any_schedule::~any_schedule()
{
    if (open_change::of_this_thread != nullptr)
        open_change::of_this_thread->schedules.erase(this);
}

void any_schedule::enlist() { open_change::of_this_thread->schedules.insert(this); }

bool any_schedule::is_enlisted() const
{
    return open_change::of_this_thread != nullptr &&
           open_change::of_this_thread->schedules.count(const_cast<any_schedule*>(this)) > 0;
}

uint64_t change_together(const std::function<void()>& setters, int64_t at_cpi)
{
    check_range("at_cpi", at_cpi, next_cpi, INT64_MAX);
    std::optional<open_change> outermost;
    if (open_change::of_this_thread == nullptr)
        outermost.emplace();
    open_change::of_this_thread->ask_for(at_cpi);
    setters();
    return outermost ? outermost->book() : 0;
}

} // namespace gr::gpuradar
