// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/fft.h"
#include "stages/range_fft/spec.h"

namespace gr::gpuradar::engine::cpu {

std::unique_ptr<transform> make(host /*cpu*/, const range_fft_spec& spec)
{
    const int length = spec.input.cells;
    const auto forward = std::make_shared<fft>(length, 1, FFTW_FORWARD);
    const std::vector<float> window = to_floats(spec.window);
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(spec.input, cpis, [&](int channel, size_t row) {
            if (spec.input.type == sample_type::float32)
                std::transform(window.begin(), window.end(), in.row<float>(channel, row),
                               forward->in.begin(), std::multiplies<>());
            else
                volk_32fc_32f_multiply_32fc(forward->in.data(), in.row<sample>(channel, row),
                                            window.data(), length);
            forward->run();
            if (spec.mirrored)
                std::reverse(forward->out.begin() + 1, forward->out.end());
            volk_32fc_conjugate_32fc(out.row<sample>(channel, row), forward->out.data(),
                                     spec.output_cells);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
