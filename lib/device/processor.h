// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/specs.h"

#include <memory>
#include <string>

namespace gr::gpuradar::engine {

//! A point in a queue. One that was never placed counts as reached.
class marker
{
public:
    virtual ~marker() = default;
    virtual void wait_on_host() = 0;
};

//! A rectangle of bytes to copy between any two memories.
struct transfer {
    std::byte* to;
    size_t to_pitch;
    const std::byte* from;
    size_t from_pitch;
    size_t width;
    size_t rows;
};

//! Work that runs in the order given, perhaps after the call that gave it has returned.
class queue
{
public:
    virtual ~queue() = default;
    virtual void copy(const transfer& what) = 0;
    //! Moves one of this lane's markers to the end of the queue.
    virtual void place(marker& point) = 0;
    //! Holds later work until any lane's marker, where it stands now, is reached.
    virtual void wait_for(marker& point) = 0;
    virtual void drain() = 0;
};

/*!
 * A processor, its memory, and one queue that all of its engines share. Because the queue keeps
 * order, blocks on one lane can pass samples and reuse memory without waiting for them.
 */
class lane
{
public:
    virtual ~lane() = default;

    virtual std::string backend() const = 0;
    //! False if engines work straight in GNU Radio's buffers.
    virtual bool has_own_memory() const = 0;
    //! The bytes that one block's output should keep within.
    virtual size_t ring_budget() const = 0;
    //! Zeroed memory for engines. Refuses, with the size, what doesn't fit.
    virtual std::shared_ptr<std::byte> allocate(size_t bytes) = 0;
    //! Speeds up copies to and from host memory for as long as the result is held.
    virtual std::shared_ptr<void> pin(const void* memory, size_t bytes) = 0;

    virtual queue& kernels() = 0;
    virtual std::unique_ptr<queue> make_queue() = 0;
    virtual std::unique_ptr<marker> make_marker() = 0;

    virtual std::unique_ptr<stage> make(const convert_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const ddc_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const beam_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const compression_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const range_fft_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const mti_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const mtd_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const bank_spec& spec) = 0;
    virtual std::unique_ptr<stage> make(const shrink_spec& spec) = 0;
    virtual std::unique_ptr<detector> make(const cfar_spec& spec) = 0;
    virtual std::unique_ptr<clutter_detector> make(const clutter_map_spec& spec) = 0;
};

//! The one lane of that back end, device and number. See placement for the arguments.
std::shared_ptr<lane> open_lane(const std::string& backend, int device, int number);

//! Refuses a need for \p bytes of \p memory where only \p available are free.
void check_memory(const std::string& memory, size_t bytes, size_t available);
void check_host_memory(size_t bytes);

} // namespace gr::gpuradar::engine
