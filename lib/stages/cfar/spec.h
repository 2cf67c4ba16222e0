// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_multipliers.h"
#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! What a detector writes. Reports are in host memory; the other two may have no channels.
struct detector_outputs {
    cube reports;
    cube mask;
    cube threshold;
};

//! Maps to reports. It fills the records and the header's status, found and stored.
class detector
{
public:
    virtual ~detector() = default;
    //! Returns when the reports are written.
    virtual void run(const cube& maps, const detector_outputs& out, const batch& cpis) = 0;
};

struct cfar_spec {
    layout input;
    design::cfar_window window;
    design::cfar_multipliers multipliers;
    int capacity;
    int max_cpis;
};

namespace cpu {
std::unique_ptr<detector> make(host, const cfar_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<detector> make(const context& gpu, const cfar_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
