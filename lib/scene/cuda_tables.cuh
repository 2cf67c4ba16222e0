// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/launch.cuh"

#include <cstring>
#include <tuple>
#include <utility>

namespace gr::gpuradar::engine::cuda {

template <typename Word>
__global__ void fetch_words(Word* to, const Word* from, size_t count)
{
    const size_t n = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (n < count)
        to[n] = from[n];
}

//! Takes tables that change with every call to the device. A kernel fetches them from pinned
//! memory, since a copy would wait its turn behind a framer's long uploads.
class table_sender
{
public:
    explicit table_sender(const context& gpu) : d_gpu(gpu), d_fetched(make_event(gpu.device)) {}

    //! Returns where each table is, for the kernels that are queued before the next call.
    template <typename... Values>
    std::tuple<const Values*...> send(const std::vector<Values>&... tables)
    {
        check(cudaEventSynchronize(d_fetched.get()), "a kernel");
        reserve((words_of(tables) + ...));
        size_t used = 0;
        const std::tuple<const Values*...> places{put(tables, used)...};
        constexpr unsigned threads = 256;
        launch(d_gpu, fetch_words<word>,
               {static_cast<unsigned>(parts_of<size_t>(used, threads)), threads}, d_device.get(),
               d_host.get(), used);
        check(cudaEventRecord(d_fetched.get(), d_gpu.enter()), "cudaEventRecord");
        return places;
    }

private:
    using word = uint4;

    template <typename Value>
    static size_t words_of(const std::vector<Value>& table)
    {
        return parts_of(table.size() * sizeof(Value), sizeof(word));
    }

    void reserve(size_t words)
    {
        if (words <= d_capacity)
            return;
        const size_t capacity = std::max<size_t>(2 * words, 1 << 16);
        d_host = std::reinterpret_pointer_cast<word>(
            allocate_pinned(d_gpu.device, capacity * sizeof(word)));
        d_device = d_gpu.allocate<word>(capacity);
        d_capacity = capacity;
    }

    template <typename Value>
    const Value* put(const std::vector<Value>& table, size_t& used)
    {
        const size_t first = std::exchange(used, used + words_of(table));
        if (!table.empty())
            std::memcpy(d_host.get() + first, table.data(), table.size() * sizeof(Value));
        return reinterpret_cast<const Value*>(d_device.get() + first);
    }

    context d_gpu;
    std::shared_ptr<CUevent_st> d_fetched;
    size_t d_capacity = 0;
    std::shared_ptr<word> d_host;
    std::shared_ptr<word> d_device; // freed first, which waits for the kernels
};

} // namespace gr::gpuradar::engine::cuda
