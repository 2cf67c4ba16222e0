// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

#include <gnuradio/runtime_types.h>

namespace gr::gpuradar::transport {

//! Zeroed memory that is mapped twice in a row, so that what wraps is still contiguous. Pages cost
//! nothing until they are touched.
class double_mapping
{
public:
    //! \p bytes is rounded up to whole pages.
    explicit double_mapping(size_t bytes);

    std::byte* data() const { return d_data.get(); }
    size_t size() const { return d_size; }

private:
    size_t d_size;
    std::shared_ptr<std::byte> d_data;
};

//! The host memory of GNU Radio's buffers, pinned for a processor's copies. It stays so when the
//! block's run ends: a neighbour's own CUDA library may still be copying it, and would fault.
class pinned_rings
{
public:
    //! Pins those of a new run, and only then lets go of the last run's.
    void renew(const std::vector<gr::buffer_sptr>& buffers, engine::processor& processor);

private:
    struct pinned {
        gr::buffer_sptr buffer; // outlives the pin
        std::shared_ptr<void> pin;
    };

    std::vector<pinned> d_rings;
};

} // namespace gr::gpuradar::transport
