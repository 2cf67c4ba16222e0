// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"
#include "dsp/tables.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar {

//! Zeroed room for \p cpis of a stream in a processor's memory, pitched as a ring's is.
class scratch_rows
{
public:
    scratch_rows(engine::processor& where, const layout& stream, int cpis)
    {
        d_rows.pitch = engine::round_up(stream.item_size(), 128);
        const size_t each = d_rows.pitch * stream.rows * cpis;
        d_memory = where.allocate(each * stream.channels);
        for (int channel = 0; channel < stream.channels; ++channel)
            d_rows.channel.push_back(d_memory.get() + each * channel);
    }

    const engine::cube& rows() const { return d_rows; }

private:
    std::shared_ptr<std::byte> d_memory;
    engine::cube d_rows;
};

} // namespace gr::gpuradar
