// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "stages/integration/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

void add_row(float* sums, const layout& maps, const cube& in, int channel, size_t row)
{
    if (maps.type == sample_type::float32)
        std::transform(sums, sums + maps.cells, in.row<float>(channel, row), sums, std::plus<>());
    else
        std::transform(sums, sums + maps.cells, in.row<sample>(channel, row), sums,
                       [](float sum, sample cell) { return sum + std::norm(cell); });
}

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const group_means_spec& spec)
{
    const layout maps = spec.input.first_channels(spec.input.searched);
    return function_engine([maps, each = spec.cpis](const cube& in, const cube& out,
                                                    const batch& cpis) {
        for_each_row(maps, {0, 1, cpis.count / each}, [&](int channel, size_t row) {
            auto* sums = out.row<float>(channel, row);
            std::fill_n(sums, maps.cells, 0.0F);
            for (int cpi = 0; cpi < each; ++cpi)
                add_row(sums, maps, in, channel,
                        (row / maps.rows * each + cpi) * maps.rows + row % maps.rows);
            std::for_each_n(sums, maps.cells, [=](float& sum) { sum /= static_cast<float>(each); });
        });
    });
}

std::unique_ptr<transform> make(host /*cpu*/, const add_maps_spec& spec)
{
    const layout maps = spec.input.first_channels(spec.input.searched);
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(maps, cpis, [&](int channel, size_t row) {
            add_row(out.row<float>(channel, row % maps.rows), maps, in, channel, row);
        });
    });
}

std::unique_ptr<transform> make(host /*cpu*/, const take_mean_spec& spec)
{
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const auto count = static_cast<float>(cpis.count);
        for_each_row(spec.sums, {0, 1, 1}, [&](int channel, size_t row) {
            auto* sums = in.row<float>(channel, row);
            std::transform(sums, sums + spec.sums.cells, out.row<float>(channel, row),
                           [count](float sum) { return sum / count; });
            std::fill_n(sums, spec.sums.cells, 0.0F);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
