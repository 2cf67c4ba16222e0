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

//! The host memory of a GNU Radio buffer, pinned for a processor's copies.
class pinned_ring
{
public:
    pinned_ring(gr::buffer_sptr buffer, engine::processor& processor);

private:
    gr::buffer_sptr d_buffer; // outlives the pin
    std::shared_ptr<void> d_pin;
};

} // namespace gr::gpuradar::transport
