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
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(output, cpis, [&](int channel, size_t row) {
            auto* sums = out.row<float>(channel, row);
            std::fill_n(sums, output.cells, 0.0F);
            with_wide_loops([&]() GPURADAR_INLINE {
                for (int from = channel; from < spec.input.channels; from += spec.channels)
                    add_powers(sums, in.row<float>(from, row), output.cells,
                               spec.input.type == sample_type::complex64, weight);
            });
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
