// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "stages/doppler/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

//! Writes \p cells of Σ taps[i] · the row i below \p first.
void cancel(sample* to, const sample* first, size_t pitch, const std::vector<float>& taps,
            int cells)
{
    // As floats, which compilers vectorise more readily.
    auto* __restrict sum = reinterpret_cast<float*>(to);
    const auto* __restrict from = reinterpret_cast<const float*>(first);
    for (int i = 0; i < 2 * cells; ++i)
        sum[i] = from[i] * taps[0];
    for (size_t tap = 1; tap < taps.size(); ++tap) {
        from += pitch / sizeof(float);
        const float weight = taps[tap];
        for (int i = 0; i < 2 * cells; ++i)
            sum[i] += from[i] * weight;
    }
}

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const mti_spec& spec)
{
    const std::vector<float> taps = to_floats(spec.taps);
    layout made = spec.input;
    made.rows -= static_cast<int>(taps.size()) - 1;
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(made, cpis, [&](int channel, size_t row) {
            cancel(out.row<sample>(channel, row),
                   in.row<sample>(channel, row + row / made.rows * (taps.size() - 1)), in.pitch,
                   taps, made.cells);
        });
    });
}

std::unique_ptr<transform> make(host /*cpu*/, const mean_spec& spec)
{
    // In float64, as the rounding of a sum of strong clutter would be left in every pulse.
    return function_engine([=, mean = real_taps(size_t{2} * spec.input.cells)](
                               const cube& in, const cube& out, const batch& cpis) mutable {
        const size_t pulses = spec.input.rows;
        for (int channel = 0; channel < spec.input.channels; ++channel)
            for (size_t first = 0; first < pulses * cpis.count; first += pulses) {
                std::fill(mean.begin(), mean.end(), 0.0);
                for (size_t pulse = 0; pulse < pulses; ++pulse)
                    std::transform(mean.begin(), mean.end(), in.row<float>(channel, first + pulse),
                                   mean.begin(),
                                   [weight = spec.weights[pulse]](double sum, float part) {
                                       return sum + weight * part;
                                   });
                for (size_t row = first; row < first + pulses; ++row)
                    std::transform(mean.begin(), mean.end(), in.row<float>(channel, row),
                                   out.row<float>(channel, row), [](double still, float part) {
                                       return static_cast<float>(part - still);
                                   });
            }
    });
}

std::unique_ptr<transform> make(host /*cpu*/, const bank_spec& spec)
{
    const complex_floats matrix = to_floats(spec.matrix);
    return function_engine([=, sum = complex_floats(spec.output.cells)](
                               const cube& in, const cube& out, const batch& cpis) mutable {
        const layout& map = spec.output;
        const int pulses = spec.input.rows;
        for_each_row(map, cpis, [&](int channel, size_t row) {
            mix_rows(sum.data(), &matrix[row % map.rows * pulses], pulses, map.cells,
                     [&](int pulse) {
                         return in.row<sample>(channel, row / map.rows * pulses + pulse);
                     });
            store_map_cells(out.row<std::byte>(channel, row), 0, sum.data(), map.cells,
                            map.type == sample_type::float32);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
