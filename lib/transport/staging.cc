// SPDX-License-Identifier: GPL-3.0-or-later
#include "transport/staging.h"

namespace gr::gpuradar::transport {

staging::staging(slab slots)
    : d_slots(std::move(slots)), d_copies(d_slots.processor().make_queue()),
      d_copied(d_slots.processor().make_marker()), d_half_read{d_slots.processor().make_marker(),
                                                               d_slots.processor().make_marker()}
{
}

void staging::hand_over()
{
    d_copies->place(*d_copied);
    d_slots.processor().kernels().wait_for(*d_copied);
}

void staging::finish(int cpis)
{
    const bool leaves_half = cpis == room();
    if (leaves_half)
        d_slots.processor().kernels().place(*d_half_read[d_next / half()]);
    d_copies->drain();
    d_next = (d_next + cpis) % d_slots.slots();
    if (leaves_half)
        d_copies->wait_for(*d_half_read[d_next / half()]);
}

} // namespace gr::gpuradar::transport
