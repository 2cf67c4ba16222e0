// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "stages/beamformer/spec.h"

namespace gr::gpuradar::engine::cpu {

std::unique_ptr<transform> make(host /*cpu*/, const beam_spec& spec)
{
    const complex_floats matrix = spec.matrix();
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        const layout& input = spec.input;
        for (size_t row = 0; row < static_cast<size_t>(input.rows) * cpis.count; ++row)
            for (int beam = 0; beam < static_cast<int>(spec.weights.size()); ++beam)
                mix_rows(out.row<sample>(beam, row), &matrix[size_t{1} * beam * input.channels],
                         input.channels, input.cells,
                         [&](int channel) { return in.row<sample>(channel, row); });
    });
}

} // namespace gr::gpuradar::engine::cpu
