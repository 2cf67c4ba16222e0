// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"
#include "device/engine.h"
#include "scene/plan.h"

#include <algorithm>
#include <optional>

namespace gr::gpuradar::engine {

//! Planned windows to a converter's samples: echoes and clutter, then the IF, noise and the type.
struct scene_spec {
    layout output;
    simulation::pulse_shape shape;
    complex_floats oscillator; //!< through a window, from a phase of 0; empty at baseband
    uint64_t seed;
    //! Of each part of a sample. A CPI's noise is one stream, as [row][channel][cell][part].
    std::optional<float> noise_deviation;
    int most_cpis; //!< in one call

    bool is_integer() const
    {
        return output.type == sample_type::int16 || output.type == sample_type::complex_int16;
    }

    //! The numbers in a sample: 1 if it is real, else 2.
    int parts() const { return static_cast<int>(output.sample_size()) / (is_integer() ? 2 : 4); }
};

class scene_engine
{
public:
    virtual ~scene_engine() = default;
    //! Plans the CPIs and queues their drawing, which may still be running on return.
    virtual void run(simulation::planner& scene, const cube& out, const batch& cpis) = 0;
};

//! A value over full scale, rounded and clipped to 16 bits.
GPURADAR_HOST_DEVICE inline int16_t quantised(float value)
{
    constexpr int full_scale = 1 << 15;
    // Truncating a positive number rounds it without a library call for each sample.
    const double raised = (value + 1.0) * full_scale + 0.5;
    return static_cast<int16_t>(static_cast<int>(std::clamp(raised, 0.0, 2.0 * full_scale - 1)) -
                                full_scale);
}

namespace cpu {
std::unique_ptr<scene_engine> make(host, const scene_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<scene_engine> make(const context& gpu, const scene_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
