// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/rows.h"
#include "stages/framer/spec.h"

namespace gr::gpuradar::engine::cpu {

std::unique_ptr<transform> make(host /*cpu*/, const convert_spec& spec)
{
    const complex_floats gains = to_floats(spec.gains);
    return with_scalar(spec.format.scalar, [&](auto zero) {
        using scalar = decltype(zero);
        return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
            for_each_row(spec.output, cpis, [&](int channel, size_t row) {
                const sample_format format = spec.format;
                const size_t stride = spec.sample_stride / sizeof(scalar);
                const sample gain = gains[channel];
                const bool keep_integers = spec.keeps_integers();
                const size_t cells = spec.output.cells;
                const auto* from = in.row<scalar>(channel, row);
                auto* to = out.row<void>(channel, row);
                for (size_t cell = 0; cell < cells; ++cell)
                    convert_sample(from + cell * stride, format, gain.real(), gain.imag(),
                                   keep_integers, to, cell);
            });
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
