// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/full_scale.h"
#include "device/cpu/fft.h"
#include "device/cpu/simd.h"
#include "stages/range_fft/spec.h"

#include <array>

namespace gr::gpuradar::engine::cpu {

namespace {

//! Writes a sweep of samples of any \p type as complex floats.
GPURADAR_INLINE inline void convert(sample* __restrict to, const void* from, sample_type type,
                                    size_t cells)
{
    const auto* integers = static_cast<const int16_t*>(from);
    if (type == sample_type::complex64) {
        std::copy_n(static_cast<const sample*>(from), cells, to);
    } else if (type == sample_type::float32) {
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

GPURADAR_INLINE inline void weigh(sample* __restrict values, const complex_floats& weights,
                                  sample mean, float sign)
{
    auto* parts = reinterpret_cast<float*>(values);
    const auto* weight = reinterpret_cast<const float*>(weights.data());
    for (size_t i = 0; i < 2 * weights.size(); i += 2) {
        const float real = parts[i] - mean.real();
        const float imag = (parts[i + 1] - mean.imag()) * sign;
        parts[i] = real * weight[i] - imag * weight[i + 1];
        parts[i + 1] = imag * weight[i] + real * weight[i + 1];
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
    const auto forward = std::make_shared<fft>(spec.input.cells, 1, FFTW_FORWARD);
    const complex_floats weights = to_floats(spec.weights);
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(spec.input, cpis, [&](int channel, size_t row) {
            sample* sweep = forward->in.data();
            with_wide_loops([&]() GPURADAR_INLINE {
                convert(sweep, in.row<void>(channel, row), spec.input.type, weights.size());
                weigh(sweep, weights, spec.remove_mean ? mean_of(sweep, weights.size()) : sample(),
                      spec.conjugates_input ? -1.0F : 1.0F);
            });
            // The FFT itself stays in the cache, so memory may as well be busy meanwhile.
            auto* to = out.row<sample>(channel, row);
            prefetch(to, spec.output_cells * sizeof(sample));
            prefetch(in.row<void>(channel, row + 1), spec.input.item_size());
            forward->run();
            if (spec.conjugates_output)
                volk_32fc_conjugate_32fc(to, forward->out.data(), spec.output_cells);
            else
                std::copy_n(forward->out.data(), spec.output_cells, to);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
