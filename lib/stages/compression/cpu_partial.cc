// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "stages/compression/spec.h"

namespace gr::gpuradar::engine::cpu {

std::unique_ptr<transform> make(host cpu, const partial_spec& spec)
{
    const layout& padded = spec.padded.input;
    const size_t each = size_t{1} * padded.rows * padded.cells;
    return function_engine([=, whole = make(cpu, spec.padded),
                            samples = complex_floats(each * padded.channels)](
                               const cube& in, const cube& out, const batch& cpis) mutable {
        cube rows{{}, padded.item_size()};
        for (int channel = 0; channel < padded.channels; ++channel)
            rows.channel.push_back(reinterpret_cast<std::byte*>(&samples[each * channel]));
        cube cells = out;
        for (size_t cpi = 0; cpi < static_cast<size_t>(cpis.count); ++cpi) {
            const batch one{cpis.index(static_cast<int>(cpi)), cpis.step, 1};
            for_each_row(padded, one, [&](int channel, size_t row) {
                const sample* from = in.row<sample>(channel, cpi * padded.rows + row);
                std::copy(from + spec.first, from + spec.end,
                          rows.row<sample>(channel, row) + spec.lead + spec.first);
            });
            whole->run(rows, cells, one);
            for_each_row(padded, one, [&](int channel, size_t row) {
                auto* to = cells.row<sample>(channel, row);
                std::transform(spec.gains.begin(), spec.gains.end(), to, to, std::multiplies<>());
            });
            for (std::byte*& channel : cells.channel)
                channel += padded.rows * cells.pitch;
        }
    });
}

} // namespace gr::gpuradar::engine::cpu
