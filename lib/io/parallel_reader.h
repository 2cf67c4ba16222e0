// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/file.h"

#include <boost/asio/thread_pool.hpp>

namespace gr::gpuradar::io {

//! Reads a file on several threads. A single thread copies from the page cache at only a fraction
//! of the rate of a GPU's link.
class parallel_reader
{
public:
    //! Enough to fill a link, with some cores left for the other blocks.
    static unsigned usual_threads();

    //! The thread that calls read() is one of the \p threads.
    explicit parallel_reader(unsigned threads);

    //! Reads exactly \p bytes. No thread writes to \p to once this has returned or thrown.
    void read(const file& from, uint64_t offset, std::byte* to, size_t bytes);

private:
    unsigned d_threads;
    boost::asio::thread_pool d_helpers;
};

} // namespace gr::gpuradar::io
