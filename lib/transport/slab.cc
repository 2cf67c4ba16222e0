// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/slab.h"

#include "dsp/tables.h"

#include <gnuradio/prefs.h>

#include <algorithm>

namespace gr::gpuradar::transport {

slab::slab(std::shared_ptr<engine::processor> processor, const layout& stream, int slots)
    : slab(std::move(processor), stream.channels, stream.rows,
           engine::round_up(stream.item_size(), 128), slots)
{
}

slab::slab(std::shared_ptr<engine::processor> processor, int channels, int rows, size_t pitch,
           int slots)
    : d_processor(std::move(processor)), d_rows(rows), d_slots(slots), d_pitch(pitch),
      d_memory(d_processor->allocate(pitch * rows * slots * channels))
{
}

void slab::borrow(std::shared_ptr<const slab> lender)
{
    const bool fits = lender != nullptr && lender->d_may_change && lender->d_rows == d_rows &&
                      lender->d_slots == d_slots && lender->d_pitch == d_pitch;
    d_lender = fits ? std::move(lender) : nullptr;
}

} // namespace gr::gpuradar::transport
