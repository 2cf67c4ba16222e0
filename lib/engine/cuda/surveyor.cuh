// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engine/cuda/collector.cuh"
#include "engine/surveyor.h"

namespace gr::gpuradar::engine::cuda {

//! Measures each peak as the collector writes its record, straight into host memory.
struct peak_measurer {
    map_batch maps;
    surveyor rule;
    design::survey_powers* powers; //!< by CPI and record
    size_t capacity;

    __device__ void operator()(int cpi, unsigned slot, const detection& found) const
    {
        if (surveyor::is_peak(found))
            powers[cpi * capacity + slot] = rule.measure(maps.plane(cpi, found.channel), found);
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

    //! Call it when the collector has returned.
    void add_to(const cube& reports, int cpis) const
    {
        for (int cpi = 0; cpi < cpis; ++cpi)
            d_rule.add_to(*reports.row<report_header>(0, cpi),
                          [&](uint64_t index) { return d_powers.get()[cpi * d_capacity + index]; });
    }

private:
    surveyor d_rule;
    size_t d_capacity;
    std::shared_ptr<design::survey_powers> d_powers;
};

} // namespace gr::gpuradar::engine::cuda
