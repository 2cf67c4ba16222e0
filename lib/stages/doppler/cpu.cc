// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/fft.h"
#include "stages/doppler/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

//! Writes \p cells of Σ taps[i] · the row i below \p first, times \p scale.
void cancel(sample* to, const sample* first, size_t pitch, const std::vector<float>& taps,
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
                   taps, 1.0F, made.cells);
        });
    });
}

std::unique_ptr<transform> make(host /*cpu*/, const mtd_spec& spec)
{
    // Range cells are taken a few at a time, so that their pulses stay in the first-level cache.
    constexpr int width = 16;
    const auto forward = std::make_shared<fft>(spec.output.doppler.bins, width, FFTW_FORWARD);
    const std::vector<float> taps = to_floats(spec.canceller);
    const std::vector<float> window = to_floats(spec.output.doppler.window);
    const auto filter_strip = [=](const cube& in, const cube& out, int channel, size_t cpi,
                                  int first) {
        const layout& map = spec.output;
        const int cells = std::min(width, map.cells - first);
        for (size_t pulse = 0; pulse < window.size(); ++pulse)
            cancel(&forward->in[pulse * width],
                   in.row<sample>(channel, cpi * spec.input.rows + pulse) + first, in.pitch, taps,
                   window[pulse], cells);
        forward->run();
        for (int row = 0; row < map.rows; ++row) {
            const int bin = map.doppler.first_bin + row;
            const size_t index = bin < 0 ? bin + map.doppler.bins : bin;
            store_map_cells(out.row<std::byte>(channel, cpi * map.rows + row), first,
                            &forward->out[index * width], cells, map.type == sample_type::float32);
        }
    };
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for (int channel = 0; channel < spec.input.channels; ++channel)
            for (int cpi = 0; cpi < cpis.count; ++cpi)
                for (int first = 0; first < spec.input.cells; first += width)
                    filter_strip(in, out, channel, cpi, first);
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
