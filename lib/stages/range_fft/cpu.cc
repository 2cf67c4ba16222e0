// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/full_scale.h"
#include "device/cpu/fft.h"
#include "stages/range_fft/spec.h"

namespace gr::gpuradar::engine::cpu {

namespace {

//! Writes a sweep of samples of any \p type, times the window.
void weigh(sample* to, const void* from, sample_type type, const std::vector<float>& window)
{
    const auto* integers = static_cast<const int16_t*>(from);
    if (type == sample_type::complex64) {
        volk_32fc_32f_multiply_32fc(to, static_cast<const sample*>(from), window.data(), window.size());
    } else if (type == sample_type::float32) {
        std::transform(window.begin(), window.end(), static_cast<const float*>(from), to,
                       std::multiplies<>());
    } else if (type == sample_type::int16) {
        for (size_t i = 0; i < window.size(); ++i)
            to[i] = full_scale(integers[i]) * window[i];
    } else {
        for (size_t i = 0; i < window.size(); ++i)
            to[i] = sample(full_scale(integers[2 * i]), full_scale(integers[2 * i + 1])) * window[i];
    }
}

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const range_fft_spec& spec)
{
    const auto forward = std::make_shared<fft>(spec.input.cells, 1, FFTW_FORWARD);
    const std::vector<float> window = to_floats(spec.window);
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(spec.input, cpis, [&](int channel, size_t row) {
            weigh(forward->in.data(), in.row<void>(channel, row), spec.input.type, window);
            forward->run();
            if (spec.mirrored)
                std::reverse(forward->out.begin() + 1, forward->out.end());
            volk_32fc_conjugate_32fc(out.row<sample>(channel, row), forward->out.data(),
                                     spec.output_cells);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
