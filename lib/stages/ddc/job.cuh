// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/launch.cuh"
#include "stages/ddc/spec.h"

// What the DDC's kernels share.
namespace gr::gpuradar::engine::cuda {

struct ddc_rows {
    device_cube in, out;
    oscillator mixer;
    batch cpis;
    int rows;
    int input_cells, output_cells;
    int first_input; //!< under the first tap of output 0
    int decimation;
    unsigned tiles; //!< in a row; a block has one

    ddc_rows(const ddc_spec& spec, const cube& from, const cube& to, const batch& given,
             int tile_outputs)
        : in(from), out(to), mixer(spec.mixer), cpis(given), rows(spec.input.rows),
          input_cells(spec.input.cells), output_cells(spec.output_cells),
          first_input(spec.lead - static_cast<int>(spec.taps.size() / 2)),
          decimation(spec.decimation), tiles(parts_of(output_cells, tile_outputs))
    {
    }

    unsigned blocks() const { return tiles * rows * cpis.count; }

    //! The mixer at \p sample of row \p row_index of the batch.
    __device__ float2 turn(unsigned row_index, int sample) const
    {
        const uint64_t cpi = cpis.first + uint64_t{row_index / rows} * cpis.step;
        const uint64_t phase = mixer.phase(cpi * rows + row_index % rows, sample);
        double sine = 0;
        double cosine = 0;
        sincospi(oscillator::half_turns(phase), &sine, &cosine);
        return {static_cast<float>(cosine), static_cast<float>(-sine)};
    }
};

//! Null unless the samples are integers, and the device and the sizes suit the tensor cores.
std::unique_ptr<transform> make_on_tensor_cores(const context& gpu, const ddc_spec& spec);

} // namespace gr::gpuradar::engine::cuda
