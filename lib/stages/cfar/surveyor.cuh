// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/collector.cuh"
#include "stages/cfar/surveyor.h"

namespace gr::gpuradar::engine::cuda {

//! Measures each peak as the collector writes its record, straight into host memory.
struct peak_measurer {
    static constexpr int ways = hidden_peak_finder::ways;

    map_batch maps;
    surveyor rule;
    design::survey_powers* powers; //!< by CPI and record
    size_t capacity;
    hidden_peak_finder finder;
    design::hidden_peak* hidden; //!< by CPI, record and way; null if no cell is hidden

    //! A whole warp calls it. \p found is the calling thread's record, if it \p has_one.
    __device__ void operator()(int cpi, int channel, bool has_one, unsigned slot,
                               const detection& found) const
    {
        static_assert(surveyor::parts + ways <= 32);
        for (unsigned peaks = __ballot_sync(~0U, has_one && surveyor::is_peak(found)); peaks != 0;
             peaks &= peaks - 1) {
            const int owner = __ffs(peaks) - 1;
            const int bin = __shfl_sync(~0U, found.doppler_bin, owner);
            const int cell = __shfl_sync(~0U, found.range_cell, owner);
            const size_t record = cpi * capacity + __shfl_sync(~0U, slot, owner);
            const map_plane map = maps.plane(cpi, channel);
            if (threadIdx.x < surveyor::parts)
                rule.measure_part(map, bin, cell, threadIdx.x, powers[record]);
            else if (const int way = threadIdx.x - surveyor::parts; hidden != nullptr && way < ways)
                hidden[record * ways + way] = finder.find(map, channel, bin, cell, way);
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
        if (hidden != nullptr)
            rule.add_hidden_to(report, [&](uint64_t index, int way) {
                return hidden[(cpi * capacity + index) * ways + way];
            });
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
        if (spec.hides_peaks)
            d_hidden = std::reinterpret_pointer_cast<design::hidden_peak>(
                allocate_pinned(gpu.device, d_capacity * spec.max_cpis * peak_measurer::ways *
                                                sizeof(design::hidden_peak)));
    }

    peak_measurer measurer(const map_batch& maps, const cfar_rule& rule, const odd_rule& odd) const
    {
        return {maps,          d_rule, d_powers.get(), d_capacity, {rule, odd, d_rule.reach()},
                d_hidden.get()};
    }

private:
    surveyor d_rule;
    size_t d_capacity;
    std::shared_ptr<design::survey_powers> d_powers;
    std::shared_ptr<design::hidden_peak> d_hidden;
};

} // namespace gr::gpuradar::engine::cuda
