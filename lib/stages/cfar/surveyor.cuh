// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/collector.cuh"
#include "stages/cfar/surveyor.h"

namespace gr::gpuradar::engine::cuda {

//! Measures each peak as the collector writes its record, straight into host memory.
struct peak_measurer {
    map_batch maps;
    surveyor rule;
    design::survey_powers* powers; //!< by CPI and record
    size_t capacity;

    //! A whole warp calls it. \p found is the calling thread's record, if it \p has_one.
    __device__ void operator()(int cpi, int channel, bool has_one, unsigned slot,
                               const detection& found) const
    {
        static_assert(surveyor::parts <= 32);
        for (unsigned peaks = __ballot_sync(~0U, has_one && surveyor::is_peak(found)); peaks != 0;
             peaks &= peaks - 1) {
            const int owner = __ffs(peaks) - 1;
            const int bin = __shfl_sync(~0U, found.doppler_bin, owner);
            const int cell = __shfl_sync(~0U, found.range_cell, owner);
            design::survey_powers& measured =
                powers[cpi * capacity + __shfl_sync(~0U, slot, owner)];
            if (threadIdx.x < surveyor::parts)
                rule.measure_part(maps.plane(cpi, channel), bin, cell, threadIdx.x, measured);
        }
    }

    void finish(int cpi, report_header& report) const
    {
        const design::survey_powers* own = powers + cpi * capacity;
        // The GPU wrote them, so each would be a wait for memory.
        for (uint64_t index = 0; index < report.stored; ++index)
            if (surveyor::is_peak(records_of<detection>(&report)[index])) {
                __builtin_prefetch(own[index].mean);
                __builtin_prefetch(own[index].column + design::survey_powers::beside - 1);
            }
        rule.add_to(report, [&](uint64_t index) { return own[index]; });
    }
};

class device_surveyor
{
public:
    device_surveyor(const context& gpu, const cfar_spec& spec)
        : d_rule(spec), d_capacity(spec.capacity),
          d_powers(std::reinterpret_pointer_cast<design::survey_powers>(allocate_pinned(
              gpu.device, d_capacity * spec.max_cpis * sizeof(design::survey_powers))))
    {
    }

    peak_measurer measurer(const map_batch& maps) const
    {
        return {maps, d_rule, d_powers.get(), d_capacity};
    }

private:
    surveyor d_rule;
    size_t d_capacity;
    std::shared_ptr<design::survey_powers> d_powers;
};

} // namespace gr::gpuradar::engine::cuda
