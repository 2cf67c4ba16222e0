// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/echo_model.h"
#include "scene/texture.h"

namespace gr::gpuradar::simulation {

//! What a CPI's windows hear of one patch of clutter: the mean power of each scatterer.
//!
//! A window hears a stretch of ground from each earlier pulse. Behind a change of PRF, the first
//! windows hear the last CPI's pulses, and so other stretches than the later windows do. The
//! stretches that the same windows hear make up a layer.
class ground
{
public:
    struct layer {
        std::vector<bool> heard;       //!< in each window
        std::vector<double> further_m; //!< each stretch's range beyond the scatterers' own
        Eigen::VectorXf amplitudes;    //!< with no texture
    };

    //! Of the scene's clutter number \p index, in the CPIs of the entry \p pulses.
    ground(const layout& pulses, const scene& shown, size_t index, const echo_model& echoes);

    const std::vector<layer>& layers() const { return d_layers; }
    //! The scatterers' amplitudes, with the texture that a beam at \p azimuth_deg sees.
    Eigen::VectorXf amplitudes(const layer& part, double azimuth_deg, double time_s) const;

private:
    void find_layers(const layout& pulses, size_t index);
    template <typename Power>
    Eigen::VectorXf summed(const layer& part, Power power_at) const;

    scatterer_row d_row;
    double d_nearest_m, d_farthest_m;
    std::optional<texture> d_texture;
    std::vector<layer> d_layers;
};

} // namespace gr::gpuradar::simulation
