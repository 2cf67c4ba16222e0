// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/function_engine.h"
#include "dsp/tables.h"

#include <algorithm>
#include <complex>

// What the CPU's engines share.
namespace gr::gpuradar::engine::cpu {

using sample = std::complex<float>;

//! Calls body(channel, row) for every row of a batch of \p shape.
template <typename Body>
void for_each_row(const layout& shape, const batch& cpis, Body body)
{
    for (int channel = 0; channel < shape.channels; ++channel)
        for (size_t row = 0; row < static_cast<size_t>(shape.rows) * cpis.count; ++row)
            body(channel, row);
}

//! Writes \p cells of Σ weights[n] · row(n) over \p count rows.
template <typename Row>
void mix_rows(sample* to, const sample* weights, int count, int cells, Row row)
{
    std::fill_n(to, cells, sample{});
    auto* __restrict sum = reinterpret_cast<float*>(to);
    for (int n = 0; n < count; ++n) {
        const auto* __restrict from = reinterpret_cast<const float*>(row(n));
        const float real = weights[n].real();
        const float imag = weights[n].imag();
        for (int i = 0; i < 2 * cells; i += 2) {
            sum[i] += from[i] * real - from[i + 1] * imag;
            sum[i + 1] += from[i + 1] * real + from[i] * imag;
        }
    }
}

//! Writes a map's cells as they are, or as power.
inline void store_map_cells(std::byte* row, int first, const sample* values, int cells,
                            bool as_power)
{
    if (!as_power) {
        std::copy_n(values, cells, reinterpret_cast<sample*>(row) + first);
        return;
    }
    float* __restrict power = reinterpret_cast<float*>(row) + first;
    const auto* __restrict parts = reinterpret_cast<const float*>(values);
    for (ptrdiff_t i = 0; i < cells; ++i)
        power[i] = parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1];
}

} // namespace gr::gpuradar::engine::cpu
