// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "dsp/tables.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! Beam b is Σ conj(weights[b][n])·x[n].
struct beam_spec {
    layout input;
    std::vector<complex_taps> weights;

    //! conj(weights), row-major with a row for each beam.
    complex_floats matrix() const
    {
        complex_floats conjugates;
        for (const complex_taps& beam : weights)
            for (const std::complex<double>& weight : beam)
                conjugates.emplace_back(std::conj(weight));
        return conjugates;
    }
};

namespace cpu {
std::unique_ptr<transform> make(host, const beam_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const beam_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
