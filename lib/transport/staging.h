// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "transport/slab.h"

namespace gr::gpuradar::transport {

/*!
 * Slots that a copy queue fills and a processor's kernels then read, so that copies overlap
 * kernels. They are used in two halves, and a half is refilled only after the kernels that read it.
 */
class staging
{
public:
    //! \p slots must be even in number.
    explicit staging(slab slots);

    const slab& slots() const { return d_slots; }
    //! Where the next CPI goes.
    int first_slot() const { return d_next; }
    //! How many CPIs fit from there.
    int room() const { return half() - d_next % half(); }

    engine::queue& copies() { return *d_copies; }
    //! Makes the processor's next kernels wait for the copies so far.
    void hand_over();
    //! Call once the kernels that read \p cpis CPIs are queued. Returns when the copies are done,
    //! since the scheduler then lets the writer reuse their source.
    void finish(int cpis);

private:
    int half() const { return d_slots.slots() / 2; }

    slab d_slots;
    std::unique_ptr<engine::queue> d_copies;
    std::unique_ptr<engine::marker> d_copied;
    std::unique_ptr<engine::marker> d_half_read[2];
    int d_next = 0;
};

} // namespace gr::gpuradar::transport
