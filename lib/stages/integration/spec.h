// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! Adds the powers of a batch's searched maps, one after another, to the one map of its output.
struct add_maps_spec {
    layout input;
};

//! Writes one map of sums over the batch's count, and sets the sums to zero.
struct take_mean_spec {
    layout sums;
};

//! Writes the mean power of each whole group of a batch's searched maps, as the two above would.
struct group_means_spec {
    layout input;
    int cpis; //!< in a group
};

namespace cpu {
std::unique_ptr<transform> make(host, const group_means_spec& spec);
std::unique_ptr<transform> make(host, const add_maps_spec& spec);
std::unique_ptr<transform> make(host, const take_mean_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const group_means_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const add_maps_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const take_mean_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
