// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/vector_mixer.h"
#include "device/function_engine.h"
#include "stages/beamformer/spec.h"

namespace gr::gpuradar::engine::cuda {

std::unique_ptr<transform> make(const context& gpu, const beam_spec& spec)
{
    const vector_mixer mixer(gpu, spec.matrix(), spec.input.channels);
    const size_t rows = spec.input.rows;
    return function_engine([=](const cube& in, const cube& out, const batch& cpis) {
        // Input and output have one pitch, so a CPI is one vector, padding and all.
        const device_cube from(in);
        const device_cube to(out);
        for (int cpi = 0; cpi < cpis.count; ++cpi)
            mixer.mix({from.row<std::byte>(0, cpi * rows), from.channel_stride},
                      {to.row<std::byte>(0, cpi * rows), to.channel_stride},
                      rows * in.pitch / sizeof(float2), 1);
    });
}

} // namespace gr::gpuradar::engine::cuda
