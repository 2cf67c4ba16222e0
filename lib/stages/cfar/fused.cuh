// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/compiled_kernel.h"
#include "device/cuda/twiddles.cuh"
#include "stages/cfar/fused_job.cuh"
#include "stages/cfar/fusion.h"

namespace gr::gpuradar::engine::cuda {

//! The kernel of fused_kernel.cuh, with its tables.
class fused_search
{
public:
    //! Null if the kernel can't be compiled.
    static std::unique_ptr<fused_search> make(const context& gpu, const cfar_spec& spec,
                                              const float* inverse_gains)
    {
        const int bins = spec.input.rows;
        auto kernel = compiled_kernel::make(gpu, fused_source(spec.input, spec.window), bins,
                                            fused_shared_bytes(bins));
        return kernel ? std::make_unique<fused_search>(gpu, spec, inverse_gains, std::move(kernel))
                      : nullptr;
    }

    fused_search(const context& gpu, const cfar_spec& spec, const float* inverse_gains,
                 std::unique_ptr<compiled_kernel> kernel)
        : d_kernel(std::move(kernel)), d_window(gpu.upload<float>(fused_window(spec.input))),
          d_twiddles(gpu.upload<float2>(twiddle_table(spec.input.rows, 16))),
          d_scales(gpu.upload<float2>(fused_scales(spec))), d_channels(spec.input.searched)
    {
        const map_shape shape(spec.input);
        const real_taps& canceller = spec.input.doppler.mtd_canceller;
        std::copy(canceller.begin(), canceller.end(), d_job.canceller);
        d_job.window = d_window.get();
        d_job.twiddles = d_twiddles.get();
        d_job.inverse_gains = inverse_gains;
        d_job.scales = d_scales.get();
        d_job.clippings = spec.multipliers.clippings;
        d_job.cells = shape.cells;
        d_job.own_begin = shape.own_begin;
        d_job.own_end = shape.own_end;
        for (int cpis = 1; cpis <= spec.slots; ++cpis)
            d_spans.push_back(fused_step *
                              fused_span(parts_of(shape.cells, fused_step),
                                         fused_lead(spec.window.range_reach()) / fused_step,
                                         int64_t{d_channels} * cpis, d_kernel->blocks_at_once()));
    }

    //! Queues the searched channels' maps and their hits.
    void run(const device_cube& profiles, const device_cube& maps, const hit_list& hits,
             int cpis) const
    {
        fused_job job = d_job;
        job.profiles = profiles.row<float2>(0, 0);
        job.maps = maps.row<float>(0, 0);
        job.profile_channels = profiles.channel_stride / ptrdiff_t{sizeof(float2)};
        job.map_channels = maps.channel_stride / ptrdiff_t{sizeof(float)};
        job.hits = hits;
        job.span = d_spans.at(cpis - 1);
        d_kernel->launch(dim3(parts_of(job.cells, job.span), d_channels, cpis), &job);
    }

private:
    std::unique_ptr<compiled_kernel> d_kernel;
    std::shared_ptr<float> d_window;
    std::shared_ptr<float2> d_twiddles, d_scales;
    int d_channels;
    fused_job d_job{};
    std::vector<int> d_spans; //!< by the CPIs in a call, less one
};

} // namespace gr::gpuradar::engine::cuda
