// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/context.h"
#include "scene/stretches.h"

namespace gr::gpuradar::engine::cuda {

//! The Gaussian values that a random_stream gives, drawn on the GPU for several CPIs at once.
class gaussian_streams
{
public:
    //! Each CPI has \p count values.
    gaussian_streams(const context& gpu, size_t count, int most_cpis);

    //! Queues the work. The result is device memory, CPI after CPI, which the next call reuses.
    const float* draw(uint64_t seed, const batch& cpis, simulation::random_use use, uint64_t index);

private:
    context d_gpu;
    size_t d_count;
    size_t d_stretches = 0; //!< of a CPI
    unsigned d_blocks = 0;  //!< likewise
    std::shared_ptr<simulation::ziggurat> d_gaussian;
    std::shared_ptr<simulation::jump> d_jumps;
    std::shared_ptr<simulation::stretch> d_found;
    std::shared_ptr<int> d_block_draws;
    std::shared_ptr<float> d_values;
};

} // namespace gr::gpuradar::engine::cuda
