// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/parallel_reader.h"

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace gr::gpuradar::io {

unsigned parallel_reader::usual_threads()
{
    return std::clamp(std::thread::hardware_concurrency() * 3 / 4, 1U, 12U);
}

parallel_reader::parallel_reader(unsigned threads) : d_threads(threads), d_helpers(threads - 1) {}

void parallel_reader::read(const file& from, uint64_t offset, std::byte* to, size_t bytes)
{
    // Each thread takes the next piece that is left, so one that wakes late takes fewer.
    constexpr size_t piece = size_t{512} << 10U;
    std::atomic<size_t> next{0};
    const auto read_pieces = [&] {
        for (size_t at = next.fetch_add(piece); at < bytes; at = next.fetch_add(piece))
            from.read_at(offset + at, to + at, std::min(piece, bytes - at));
    };
    std::packaged_task<void()> own(read_pieces);
    std::vector<std::future<void>> readers(std::clamp<size_t>(bytes / (2 * piece), 1, d_threads));
    readers[0] = own.get_future();
    for (size_t i = 1; i < readers.size(); ++i)
        readers[i] = boost::asio::post(d_helpers, std::packaged_task<void()>(read_pieces));
    own();
    for (const std::future<void>& reader : readers)
        reader.wait();
    for (std::future<void>& reader : readers)
        reader.get();
}

} // namespace gr::gpuradar::io
