// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "device/cpu/simd.h"
#include "stages/power_sum/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

GPURADAR_INLINE inline void add_powers(float* __restrict sums, const float* __restrict row,
                                       ptrdiff_t cells, bool is_complex, float weight)
{
    if (is_complex)
        for (ptrdiff_t i = 0; i < cells; ++i)
            sums[i] += weight * (row[2 * i] * row[2 * i] + row[2 * i + 1] * row[2 * i + 1]);
    else
        for (ptrdiff_t i = 0; i < cells; ++i)
            sums[i] += weight * row[i];
}

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const power_sum_spec& spec)
{
    const layout output = spec.input.first_channels(spec.channels);
    const float weight =
        static_cast<float>(spec.channels) / static_cast<float>(spec.input.channels);
    // Rows are taken in bands, whose sums stay in the cache while each channel is read straight on.
    const size_t band = parts_of(size_t{1} << 15U, size_t{1} * output.cells * spec.channels);
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const size_t rows = size_t{1} * output.rows * cpis.count;
        for (size_t first = 0; first < rows; first += band)
            for (int from = 0; from < spec.input.channels; ++from)
                with_wide_loops([&]() GPURADAR_INLINE {
                    for (size_t row = first; row < std::min(first + band, rows); ++row) {
                        auto* sums = out.row<float>(from % spec.channels, row);
                        if (from < spec.channels)
                            std::fill_n(sums, output.cells, 0.0F);
                        add_powers(sums, in.row<float>(from, row), output.cells,
                                   spec.input.type == sample_type::complex64, weight);
                    }
                });
    });
}

} // namespace gr::gpuradar::engine::cpu
