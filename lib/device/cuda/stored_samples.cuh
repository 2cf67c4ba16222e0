// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/full_scale.h"
#include "device/cuda/arithmetic.cuh"
#include "device/cuda/range_transform.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine::cuda {

//! Calls body(sample), where sample(cell) gives a cell of \p row as a complex float. The type is
//! tested once, so that the loads in a loop are all under way together.
template <typename Body>
__device__ __forceinline__ void with_samples(sample_type type, const void* row, Body body)
{
    if (type == sample_type::complex64) {
        body([=](int cell) { return __ldg(static_cast<const float2*>(row) + cell); });
    } else if (type == sample_type::float32) {
        body([=](int cell) { return float2{__ldg(static_cast<const float*>(row) + cell), 0.0F}; });
    } else if (type == sample_type::int16) {
        body([=](int cell) {
            return float2{full_scale(__ldg(static_cast<const short*>(row) + cell)), 0.0F};
        });
    } else {
        body([=](int cell) {
            const short2 parts = __ldg(static_cast<const short2*>(row) + cell);
            return float2{full_scale(parts.x), full_scale(parts.y)};
        });
    }
}

__device__ __forceinline__ float2 mean_of(const sweep_weights& sweep, unsigned row)
{
    return sweep.means != nullptr ? sweep.means[row] : float2{0.0F, 0.0F};
}

__device__ __forceinline__ float2 weighed(const sweep_weights& sweep, float2 sample, float2 mean,
                                          int cell)
{
    return float2{sample.x - mean.x, (sample.y - mean.y) * sweep.input_sign} *
           __ldg(sweep.weights + cell);
}

} // namespace gr::gpuradar::engine::cuda
