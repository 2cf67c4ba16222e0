// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"

namespace gr::gpuradar::transport {

//! The bytes of one CPI on all of a stream's ports.
size_t cpi_bytes(const layout& stream);

//! How many CPIs of \p bytes a ring on \p lane holds: a power of two, so that rings wrap together.
int ring_slots(const engine::lane& lane, size_t bytes);

//! The most CPIs of \p bytes in one call. A quarter of a ring keeps several calls in flight.
int batch_cpis(const engine::lane& lane, size_t bytes);

//! The most CPIs of \p bytes in one upload: enough to hide the gap between two copies.
int upload_cpis(const engine::lane& lane, size_t bytes);

//! CPI slots in a lane's memory, as [channel][slot][row].
class slab
{
public:
    //! Rows of \p stream, pitched to 128 bytes.
    slab(std::shared_ptr<engine::lane> lane, const layout& stream, int slots);
    slab(std::shared_ptr<engine::lane> lane, int channels, int rows, size_t pitch, int slots);

    engine::lane& lane() const { return *d_lane; }
    int rows() const { return d_rows; }
    int slots() const { return d_slots; }
    size_t pitch() const { return d_pitch; }

    std::byte* slot(int channel, int index) const
    {
        return d_memory.get() + (size_t{1} * channel * d_slots + index) * d_rows * d_pitch;
    }

private:
    std::shared_ptr<engine::lane> d_lane;
    int d_rows;
    int d_slots;
    size_t d_pitch;
    std::shared_ptr<std::byte> d_memory;
};

} // namespace gr::gpuradar::transport
