// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

// How large rings are. \p gpu_memory is the card's bytes, or 0 on the CPU.
namespace gr::gpuradar::transport {

//! The bytes of one CPI on all of a stream's ports.
size_t cpi_bytes(const layout& stream);

//! What a CPI takes in a ring. If its rows are \p padded, short ones are many times larger.
size_t slot_bytes(const layout& stream, bool padded);

//! How many CPIs of \p bytes a ring holds: a power of two, so that rings wrap together.
int ring_slots(size_t gpu_memory, size_t bytes);

//! The most CPIs of \p bytes in one call. A quarter of a ring keeps several calls in flight.
int batch_cpis(size_t gpu_memory, size_t bytes);

//! The most CPIs of \p bytes in one upload: enough to hide the gap between two copies.
int upload_cpis(size_t gpu_memory, size_t bytes);

} // namespace gr::gpuradar::transport
