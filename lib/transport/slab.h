// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"
#include "transport/ring_sizes.h"

#include <algorithm>

namespace gr::gpuradar::transport {

//! CPI slots in a processor's memory, as [channel][slot][row].
class slab
{
public:
    //! Rows of \p stream, pitched to 128 bytes.
    slab(std::shared_ptr<engine::processor> processor, const layout& stream, int slots);
    slab(std::shared_ptr<engine::processor> processor, int channels, int rows, size_t pitch,
         int slots);

    engine::processor& processor() const { return *d_processor; }
    int rows() const { return d_rows; }
    int slots() const { return d_slots; }
    size_t pitch() const { return d_pitch; }

    std::byte* slot(int channel, int index) const
    {
        return memory().get() + (size_t{1} * channel * d_slots + index) * d_rows * d_pitch;
    }

    const std::shared_ptr<std::byte>& memory() const
    {
        return d_lender ? d_lender->memory() : d_memory;
    }
    //! Takes the slots of \p lender as its own, if they are alike and may be changed. Otherwise it
    //! goes back to its own.
    void borrow(std::shared_ptr<const slab> lender);
    bool is_borrowed() const { return d_lender != nullptr; }
    //! For a writer that sends its slots again without writing them.
    void forbid_changes() { d_may_change = false; }

    //! Whether the writer left a slot unwritten, as no reader wanted it.
    bool is_blank(int index) const { return d_blank[index] != 0; }
    void set_blank(int first, int count, bool blank) { std::fill_n(&d_blank[first], count, blank); }

private:
    std::shared_ptr<engine::processor> d_processor;
    int d_rows;
    int d_slots;
    size_t d_pitch;
    std::shared_ptr<std::byte> d_memory;
    std::shared_ptr<const slab> d_lender;
    bool d_may_change = true;
    std::vector<char> d_blank = std::vector<char>(d_slots);
};

} // namespace gr::gpuradar::transport
