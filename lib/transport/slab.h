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
        return d_memory.get() + (size_t{1} * channel * d_slots + index) * d_rows * d_pitch;
    }

    //! Whether the writer left a slot unwritten, as no reader wanted it.
    bool is_blank(int index) const { return d_blank[index] != 0; }
    void set_blank(int first, int count, bool blank) { std::fill_n(&d_blank[first], count, blank); }

private:
    std::shared_ptr<engine::processor> d_processor;
    int d_rows;
    int d_slots;
    size_t d_pitch;
    std::shared_ptr<std::byte> d_memory;
    std::vector<char> d_blank = std::vector<char>(d_slots);
};

} // namespace gr::gpuradar::transport
