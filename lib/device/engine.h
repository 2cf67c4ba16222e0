// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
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
class stage
{
public:
    virtual ~stage() = default;
    //! Queues the work on the engine's lane. It may still be running on return.
    virtual void run(const cube& in, const cube& out, const batch& cpis) = 0;
};

//! What a detector writes. Reports are in host memory; the other two may have no channels.
struct detector_outputs {
    cube reports;
    cube mask;
    cube threshold;
};

//! Maps to reports. It fills the records and the header's status, found and stored.
class detector
{
public:
    virtual ~detector() = default;
    //! Returns when the reports are written.
    virtual void run(const cube& maps, const detector_outputs& out, const batch& cpis) = 0;
};

struct beam_step;

class clutter_detector
{
public:
    virtual ~clutter_detector() = default;
    //! \p steps has one for each CPI. Returns when the reports are written.
    virtual void run(const cube& maps, const cube& reports, const std::vector<beam_step>& steps,
                     bool frozen) = 0;
    //! Replaces the multipliers with as many others.
    virtual void retune(const std::vector<float>& multipliers) = 0;
};

} // namespace gr::gpuradar::engine
