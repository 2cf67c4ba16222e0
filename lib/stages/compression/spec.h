// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/function_engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! y[k] = Σ x[k+m]·conj(filter[m]).
struct compression_spec {
    layout input;
    complex_taps filter;
    int output_cells;
    bool allow_fused;
    int max_cpis;
};

//! The same for partial echoes too. The input's samples from \c first to \c end go into a row of
//! zeros, \c lead further on. That is compressed, and each cell multiplied by its gain.
struct partial_spec {
    compression_spec padded;
    int lead;
    int first;
    int end;
    std::vector<float> gains;
};

namespace cpu {
std::unique_ptr<transform> make(host, const compression_spec& spec);
std::unique_ptr<transform> make(host, const partial_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const compression_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const partial_spec& spec);
} // namespace cuda

//! Pulses that take filters in turn. Each spec's input has only its own pulses.
struct turns_spec {
    std::vector<compression_spec> turns;
};

//! On either back end: each turn's engine sees every so many rows.
template <typename Where>
std::unique_ptr<transform> make(const Where& where, const turns_spec& spec)
{
    std::vector<std::unique_ptr<transform>> engines;
    for (const compression_spec& turn : spec.turns)
        engines.push_back(make(where, turn));
    return function_engine(
        [engines = std::move(engines)](const cube& in, const cube& out, const batch& cpis) {
            for (size_t turn = 0; turn < engines.size(); ++turn) {
                const auto own = [&](cube rows) {
                    for (std::byte*& channel : rows.channel)
                        channel += turn * rows.pitch;
                    rows.pitch *= engines.size();
                    return rows;
                };
                engines[turn]->run(own(in), own(out), cpis);
            }
        });
}

} // namespace gr::gpuradar::engine
