// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/specs.h"

#include <memory>

namespace gr::gpuradar::engine::cpu {

using sample = std::complex<float>;

std::unique_ptr<stage> make(const convert_spec& spec);
std::unique_ptr<stage> make(const ddc_spec& spec);
std::unique_ptr<stage> make(const beam_spec& spec);
std::unique_ptr<stage> make(const compression_spec& spec);
std::unique_ptr<stage> make(const range_fft_spec& spec);
std::unique_ptr<stage> make(const mti_spec& spec);
std::unique_ptr<stage> make(const mtd_spec& spec);
std::unique_ptr<stage> make(const bank_spec& spec);
std::unique_ptr<stage> make(const shrink_spec& spec);
std::unique_ptr<detector> make(const cfar_spec& spec);
std::unique_ptr<clutter_detector> make(const clutter_map_spec& spec);

//! Calls body(channel, row) for every row of a batch of \p shape.
template <typename Body>
void for_each_row(const layout& shape, const batch& cpis, Body body)
{
    for (int channel = 0; channel < shape.channels; ++channel)
        for (size_t row = 0; row < static_cast<size_t>(shape.rows) * cpis.count; ++row)
            body(channel, row);
}

//! Writes \p cells of Σ taps[i] · the row i below \p first, times \p scale.
inline void cancel(sample* to, const sample* first, size_t pitch, const std::vector<float>& taps,
                   float scale, int cells)
{
    // As floats, which compilers vectorise more readily.
    auto* __restrict sum = reinterpret_cast<float*>(to);
    const auto* __restrict from = reinterpret_cast<const float*>(first);
    for (int i = 0; i < 2 * cells; ++i)
        sum[i] = from[i] * (taps[0] * scale);
    for (size_t tap = 1; tap < taps.size(); ++tap) {
        from += pitch / sizeof(float);
        const float weight = taps[tap] * scale;
        for (int i = 0; i < 2 * cells; ++i)
            sum[i] += from[i] * weight;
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
