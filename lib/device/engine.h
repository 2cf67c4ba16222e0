// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace gr::gpuradar::engine {

//! Rows of samples, CPI after CPI, for each channel. In a GPU's memory the channels are evenly
//! spaced and, for all stages but conversion and the DDC, the pitch is a multiple of 128.
struct cube {
    std::vector<std::byte*> channel;
    size_t pitch = 0; //!< bytes from row to row

    template <typename T>
    T* row(int channel_index, size_t row_index) const
    {
        return reinterpret_cast<T*>(channel[channel_index] + row_index * pitch);
    }
};

//! The CPIs of one call.
struct batch {
    uint64_t first = 0; //!< index
    int step = 1;
    int count = 0;

    uint64_t index(int i) const { return first + static_cast<uint64_t>(i) * step; }
};

//! Samples to samples. A CPI's result doesn't depend on the batch that it comes in.
class transform
{
public:
    virtual ~transform() = default;
    //! Queues the work on the engine's processor. It may still be running on return.
    virtual void run(const cube& in, const cube& out, const batch& cpis) = 0;
};

//! A stage's spec.h declares make() for each of these two, and make_engine() calls one of them.
namespace cpu {
struct host {
};
} // namespace cpu
namespace cuda {
struct context;
} // namespace cuda

} // namespace gr::gpuradar::engine
