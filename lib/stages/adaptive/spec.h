// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "stages/adaptive/training.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! From elements to weights. With A the loaded covariance, a beam's weights are A⁻¹·steering.
//! MVDR scales them to the quiescent beam's gain, and STAP to its noise.
struct weight_spec {
    layout input;
    snapshots where;
    std::vector<complex_taps> beams; //!< quiescent, by element
    complex_taps quiescent;          //!< by beam and entry
    complex_taps noise_shape; //!< the bins' covariance for unit noise: by problem, bin and bin
    real_taps noise_pivots;   //!< of that, by problem and bin
    complex_taps steering;    //!< by problem, beam and entry: that times the quiescent weights
    real_taps broken_shares;  //!< by element: broken_share, or 0 for a main antenna
    double loading;           //!< over the noise
    int max_cpis;

    bool is_stap() const { return input.kind == stream_kind::map; }
};

//! From elements and weights to beams.
struct mix_spec {
    layout input;
    snapshots where;
    int beams;
};

class mixer
{
public:
    virtual ~mixer() = default;
    virtual void run(const cube& in, const cube& weights, const cube& out, int cpis) = 0;
};

namespace cpu {
std::unique_ptr<transform> make(host, const weight_spec& spec);
std::unique_ptr<mixer> make(host, const mix_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const weight_spec& spec);
std::unique_ptr<mixer> make(const context& gpu, const mix_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
