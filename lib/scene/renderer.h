// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/processor.h"
#include "scene/spec.h"

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

#include <memory>

namespace gr::gpuradar {

//! Draws a scene's receive windows. A CPI depends on the seed and its index alone.
class scene_renderer
{
public:
    //! It draws on \p where, up to \p most_cpis in a call.
    scene_renderer(const layout& pulses, const waveform& pulse, const scene& shown,
                   const antenna& pointing, engine::processor& where, int most_cpis);
    ~scene_renderer();

    //! Queues the drawing of \p cpis as windows back to back. \p out has a place in the
    //! processor's memory for each channel.
    void render(std::vector<std::byte*> out, const engine::batch& cpis);
    //! Gives the scene's jammers other directions and levels. For the thread that renders.
    void set_jammers(const std::vector<jammer>& jammers);
    //! Those of \p targets that are present, had CPI 0 sent a pulse of \p duration seconds. Safe to
    //! call while another thread renders.
    std::vector<target_truth> truth(uint64_t cpi, const std::vector<target>& targets,
                                    double duration) const;
    double pulse_duration() const;

private:
    struct parts;
    std::vector<std::unique_ptr<parts>> d_entries; //!< one for each PRF
};

} // namespace gr::gpuradar
