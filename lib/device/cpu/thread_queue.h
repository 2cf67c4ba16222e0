// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

// A queue that runs behind its caller, as a GPU's does, so that a missing wait shows on a CPU.
namespace gr::gpuradar::engine::cpu {

void copy_now(const transfer& what);

class thread_marker : public marker
{
public:
    void wait_on_host() override;

private:
    friend class thread_queue;
    std::shared_future<void> point() const;

    mutable std::mutex d_mutex;
    std::shared_future<void> d_point; //!< none until it is placed
};

class thread_queue : public queue
{
public:
    thread_queue();
    //! Finishes what is queued.
    ~thread_queue() override;

    //! If \p work throws, so does the next drain().
    std::shared_future<void> add(std::function<void()> work);

    void copy(const transfer& what) override;
    void place(marker& point) override;
    void wait_for(marker& point) override;
    void drain() override;

private:
    std::packaged_task<void()> next();

    std::mutex d_mutex;
    std::condition_variable d_added;
    std::deque<std::packaged_task<void()>> d_tasks; //!< an empty one ends the thread
    std::exception_ptr d_error;                     //!< only the thread touches it
    std::thread d_thread;
};

} // namespace gr::gpuradar::engine::cpu
