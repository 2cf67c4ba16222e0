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
class host_ring
{
public:
    host_ring(gr::buffer_sptr buffer, engine::processor& processor);

    //! Queue copies whose host side starts at a pointer that the scheduler gave.
    void upload(engine::queue& copies, const engine::transfer& what) const;
    void download(engine::queue& copies, const engine::transfer& what) const;

private:
    template <typename Copy>
    void split(const std::byte* host, size_t host_pitch, const engine::transfer& what,
               Copy copy) const;

    gr::buffer_sptr d_buffer; // outlives the pin
    std::byte* d_base;
    size_t d_size; //!< 0 for a buffer that doesn't wrap as we know
    std::shared_ptr<void> d_pin;
};

} // namespace gr::gpuradar::transport
