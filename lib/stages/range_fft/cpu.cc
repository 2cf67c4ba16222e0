// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/full_scale.h"
#include "device/cpu/column_fft.h"
#include "device/cpu/fft.h"
#include "device/cpu/simd.h"
#include "stages/range_fft/cpu_columns.h"

#include <array>

namespace gr::gpuradar::engine::cpu {

namespace {

//! Writes a sweep of real or integer samples as complex floats.
GPURADAR_INLINE inline void convert(sample* __restrict to, const void* from, sample_type type,
                                    size_t cells)
{
    const auto* integers = static_cast<const int16_t*>(from);
    if (type == sample_type::float32) {
        std::copy_n(static_cast<const float*>(from), cells, to);
    } else if (type == sample_type::int16) {
        std::transform(integers, integers + cells, to,
                       [](int16_t each) { return full_scale(each); });
    } else {
        std::transform(integers, integers + 2 * cells, reinterpret_cast<float*>(to),
                       [](int16_t each) { return full_scale(each); });
    }
}

GPURADAR_INLINE inline sample mean_of(const sample* values, size_t cells)
{
    constexpr size_t ways = 16; // sums that are kept apart, so that they are vectorised
    const auto* parts = reinterpret_cast<const float*>(values);
    std::array<double, ways> sums{};
    size_t i = 0;
    for (; i + ways <= 2 * cells; i += ways)
        for (size_t way = 0; way < ways; ++way)
            sums[way] += parts[i + way];
    for (; i < 2 * cells; ++i)
        sums[i % 2] += parts[i];
    for (size_t way = 2; way < ways; ++way)
        sums[way % 2] += sums[way];
    return sample(std::complex(sums[0], sums[1]) / static_cast<double>(cells));
}

GPURADAR_INLINE inline void weigh(sample* to, const sample* from, const complex_floats& weights,
                                  sample mean, float sign)
{
    auto* __restrict made = reinterpret_cast<float*>(to);
    const auto* __restrict parts = reinterpret_cast<const float*>(from);
    const auto* __restrict weight = reinterpret_cast<const float*>(weights.data());
    const size_t count = 2 * weights.size();
    for (size_t i = 0; i < count; i += 2) {
        const float real = parts[i] - mean.real();
        const float imag = (parts[i + 1] - mean.imag()) * sign;
        made[i] = real * weight[i] - imag * weight[i + 1];
        made[i + 1] = imag * weight[i] + real * weight[i + 1];
    }
}

void prefetch(const void* row, size_t bytes)
{
    constexpr size_t line = 64;
    constexpr size_t most = 4096;
    for (size_t at = 0; at < std::min(bytes, most); at += line)
        __builtin_prefetch(static_cast<const char*>(row) + at);
}

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const range_fft_spec& spec)
{
    constexpr int longest_columns = 1024; // more would leave the second-level cache
    const layout& sweeps = spec.input;
    if (sweeps.type != sample_type::int16 && sweeps.cells <= longest_columns &&
        column_fft::takes(sweeps.cells) && sweeps.rows * sweeps.channels >= vector_width())
        return make_by_columns(spec, vector_width());

    // The conjugate of an FFT is the inverse FFT of the conjugate, which needs no pass of its own.
    const bool inverse = spec.conjugates_output;
    const auto transform =
        std::make_shared<fft>(spec.input.cells, 1, inverse ? FFTW_BACKWARD : FFTW_FORWARD);
    const float sign = spec.conjugates_input != inverse ? -1.0F : 1.0F;
    complex_floats weights = to_floats(spec.weights);
    for (sample& weight : weights)
        weight = inverse ? std::conj(weight) : weight;
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(spec.input, cpis, [&](int channel, size_t row) {
            auto* to = out.row<sample>(channel, row);
            with_wide_loops([&]() GPURADAR_INLINE {
                const auto* sweep = in.row<const sample>(channel, row);
                if (spec.input.type != sample_type::complex64) {
                    convert(transform->out.data(), sweep, spec.input.type, weights.size());
                    sweep = transform->out.data();
                }
                weigh(transform->in.data(), sweep, weights,
                      spec.remove_mean ? mean_of(sweep, weights.size()) : sample(), sign);
            });
            // The FFT itself stays in the cache, so memory may as well be busy meanwhile.
            prefetch(out.row<void>(channel, row + 1), spec.output_cells * sizeof(sample));
            prefetch(in.row<void>(channel, row + 1), spec.input.item_size());
            transform->run_into(to, spec.output_cells);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
