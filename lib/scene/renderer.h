// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/antenna.h>
#include <gnuradio/gpuradar/scene.h>
#include <gnuradio/gpuradar/waveform.h>

#include <memory>

namespace gr::gpuradar {

//! Draws a scene's receive windows. A CPI depends on the seed and its index alone.
class scene_renderer
{
public:
    scene_renderer(const layout& pulses, const waveform& pulse, const scene& shown,
                   const antenna& pointing);
    ~scene_renderer();

    //! Writes rows × cells samples of the layout's type to each of \p channels.
    void render(uint64_t cpi, const std::vector<void*>& channels);
    //! The targets that are present. Safe to call while another thread renders.
    std::vector<target_truth> truth(uint64_t cpi) const { return truth(cpi, pulse_duration()); }
    //! The same, had a pulse of \p duration seconds been sent.
    std::vector<target_truth> truth(uint64_t cpi, double duration) const;
    double pulse_duration() const;

private:
    struct parts;
    std::unique_ptr<parts> d_parts;
};

} // namespace gr::gpuradar
