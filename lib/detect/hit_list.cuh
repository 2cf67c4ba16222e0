// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gr::gpuradar::engine::cuda {

//! Where a detector's kernel marks the cells that are over their threshold: a bit for each cell,
//! and a count for each row. NVRTC compiles it too, so it includes no system header.
struct hit_list {
    unsigned* bits;
    unsigned* counts;
    unsigned* not_finite; //!< for each CPI
    unsigned rows_per_map, rows_per_cpi, words_per_row;

    __device__ void add(int cpi, int channel, int row, int cell) const
    {
        const size_t index = size_t{rows_per_cpi} * cpi + rows_per_map * channel + row;
        atomicOr(bits + index * words_per_row + cell / 32, 1U << (cell % 32));
        atomicAdd(counts + index, 1U);
    }

    __device__ void spoil(int cpi) const { atomicOr(not_finite + cpi, 1U); }
};

} // namespace gr::gpuradar::engine::cuda
