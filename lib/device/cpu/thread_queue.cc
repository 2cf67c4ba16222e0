// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/thread_queue.h"

#include <cstring>
#include <utility>

namespace gr::gpuradar::engine::cpu {

void copy_now(const transfer& what)
{
    for (size_t row = 0; row < what.rows; ++row)
        std::memcpy(what.to + row * what.to_pitch, what.from + row * what.from_pitch, what.width);
}

std::shared_future<void> thread_marker::point() const
{
    const std::lock_guard lock(d_mutex);
    return d_point;
}

void thread_marker::wait_on_host()
{
    if (const std::shared_future<void> placed = point(); placed.valid())
        placed.wait();
}

thread_queue::thread_queue()
    : d_thread([this] {
          for (std::packaged_task<void()> task = next(); task.valid(); task = next())
              task();
      })
{
}

thread_queue::~thread_queue()
{
    {
        const std::lock_guard lock(d_mutex);
        d_tasks.emplace_back();
    }
    d_added.notify_one();
    d_thread.join();
}

std::packaged_task<void()> thread_queue::next()
{
    std::unique_lock lock(d_mutex);
    d_added.wait(lock, [this] { return !d_tasks.empty(); });
    std::packaged_task<void()> task = std::move(d_tasks.front());
    d_tasks.pop_front();
    return task;
}

std::shared_future<void> thread_queue::add(std::function<void()> work)
{
    const std::lock_guard lock(d_mutex);
    d_tasks.emplace_back([this, work = std::move(work)] {
        try {
            work();
        } catch (const std::exception&) {
            d_error = std::current_exception();
        }
    });
    d_added.notify_one();
    return d_tasks.back().get_future();
}

void thread_queue::copy(const transfer& what)
{
    add([what] { copy_now(what); });
}

void thread_queue::place(marker& point)
{
    auto& ours = dynamic_cast<thread_marker&>(point);
    const std::lock_guard lock(ours.d_mutex);
    ours.d_point = add([] {});
}

void thread_queue::wait_for(marker& point)
{
    const auto* ours = dynamic_cast<thread_marker*>(&point);
    if (ours == nullptr)
        point.wait_on_host();
    else if (const std::shared_future<void> placed = ours->point(); placed.valid())
        add([placed] { placed.wait(); });
}

void thread_queue::drain()
{
    std::exception_ptr error;
    add([&] { error = std::exchange(d_error, nullptr); }).wait();
    if (error)
        std::rethrow_exception(error);
}

} // namespace gr::gpuradar::engine::cpu
