// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_multipliers.h"
#include "device/engine.h"
#include "stages/cfar/odd_cells.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! What a detector writes. Reports are in host memory; the other two may have no channels.
struct detector_outputs {
    cube reports;
    cube mask;
    cube threshold;
    odd_tables odd{}; //!< for all the CPIs of the call
};

//! Maps to reports. It fills the records and the header's status, found and stored.
class detector
{
public:
    virtual ~detector() = default;
    //! Returns when the reports are written.
    virtual void run(const cube& maps, const detector_outputs& out, const batch& cpis) = 0;

    //! Whether begin() searches too.
    virtual bool is_fused() const { return false; }
    //! MTD and run() in two halves, which two threads may call. This queues the \p maps of
    //! \p profiles, and keeps what it finds from \p slot on. There may be no mask.
    virtual void begin(transform& mtd, const cube& profiles, const cube& maps, int /*slot*/,
                       const batch& cpis)
    {
        mtd.run(profiles, maps, cpis);
    }
    virtual void finish(const cube& maps, const detector_outputs& out, int /*slot*/,
                        const batch& cpis)
    {
        run(maps, out, cpis);
    }
    //! Drops what was begun and never finished.
    virtual void abandon() {}
};

//! The multipliers that noise passes a tenth and a hundredth of the time; see spikes.h.
struct spike_rungs {
    design::cfar_multipliers tenth, hundredth;
};

struct cfar_spec {
    layout input;
    design::cfar_window window;
    design::cfar_multipliers multipliers; //!< infinite in the rows that aren't searched
    int capacity;
    int max_cpis;
    int slots; //!< the CPIs that may be between begin() and finish(); 0 if it isn't to be fused
    std::shared_ptr<const spike_rungs> rungs{}; //!< only for spiky clutter
    std::shared_ptr<const odd_plan> odd{};      //!< only if there are odd cells
    bool hides_peaks = false;                   //!< whether it has zones or a minimum speed
};

namespace cpu {
std::unique_ptr<detector> make(host, const cfar_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<detector> make(const context& gpu, const cfar_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
