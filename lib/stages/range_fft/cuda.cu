// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/range_transform.h"
#include "stages/range_fft/spec.h"

namespace gr::gpuradar::engine::cuda {

std::unique_ptr<transform> make(const context& gpu, const range_fft_spec& spec)
{
    return make(gpu,
                range_transform_spec{
                    spec.input, {}, spec.window, spec.output_cells, spec.mirrored, spec.max_cpis});
}

} // namespace gr::gpuradar::engine::cuda
