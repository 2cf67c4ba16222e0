// SPDX-License-Identifier: GPL-3.0-or-later
// Range walk, one channel of one CPI at a time, so that its arrays stay in the cache.
#include "device/cpu/rows.h"
#include "device/cpu/simd.h"
#include "stages/doppler/walk.h"

#include <cstring>

namespace gr::gpuradar::engine::cpu {

namespace {

class walk_engine : public transform
{
public:
    explicit walk_engine(const walk_spec& spec)
        : d_spec(spec), d_plan(spec, 1, 1), d_cells(spec.input.cells),
          d_pulses(d_plan.plain.input.rows), d_margin(walk_reach(spec.output)),
          d_canceller(make(host{}, d_plan.canceller.value_or(mti_spec{d_plan.plain.input, {1.0}}))),
          d_plain(make(host{}, d_plan.plain)), d_padded((d_cells + 2 * d_margin) * d_pulses),
          d_moved(d_cells * d_pulses), d_map(d_cells * spec.output.doppler.bins)
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const cube padded = rows_at(&d_padded[d_margin], d_cells + 2 * d_margin);
        for (int channel = 0; channel < d_spec.input.channels; ++channel)
            for (size_t cpi = 0; cpi < static_cast<size_t>(cpis.count); ++cpi) {
                d_canceller->run({{in.row<std::byte>(channel, cpi * d_spec.input.rows)}, in.pitch},
                                 padded, one_cpi);
                filter(padded,
                       {{out.row<std::byte>(channel, cpi * d_spec.output.rows)}, out.pitch});
            }
    }

private:
    static constexpr batch one_cpi{0, 1, 1};

    static cube rows_at(sample* first, size_t pitch)
    {
        return {{reinterpret_cast<std::byte*>(first)}, pitch * sizeof(sample)};
    }

    void filter(const cube& padded, const cube& out)
    {
        const cube moved = rows_at(d_moved.data(), d_cells);
        const cube map = rows_at(d_map.data(), d_cells);
        const pulse_shift* shift = d_plan.shifts.data();
        for (const walk_band& band : d_plan.bands) {
            with_wide_loops([&]() GPURADAR_INLINE {
                for (size_t pulse = 0; pulse < d_pulses; ++pulse)
                    move(moved.row<float>(0, pulse), padded.row<float>(0, pulse), *shift++);
            });
            d_plain->run(moved, map, one_cpi);
            for (int row = 0; row < band.rows; ++row)
                std::memcpy(out.row<void>(0, band.first_row + row),
                            map.row<void>(0, band.fft_row(row, d_spec.output.doppler.bins)),
                            d_spec.output.item_size());
        }
    }

    GPURADAR_INLINE void move(float* __restrict to, const float* __restrict from,
                              const pulse_shift shift) const
    {
        from += ptrdiff_t{2} * shift.first;
        for (size_t i = 0, end = 2 * d_cells; i < end; ++i) {
            float sum = 0.0F;
#pragma GCC unroll 16
            for (size_t tap = 0; tap < pulse_shift::taps; ++tap)
                sum += from[i + 2 * tap] * shift.weights[tap];
            to[i] = sum;
        }
    }

    walk_spec d_spec;
    walk_plan d_plan;
    size_t d_cells, d_pulses, d_margin;
    std::unique_ptr<transform> d_canceller, d_plain;
    complex_floats d_padded; //!< the cancelled pulses, with d_margin zeros at each end
    complex_floats d_moved, d_map;
};

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const walk_spec& spec)
{
    return std::make_unique<walk_engine>(spec);
}

} // namespace gr::gpuradar::engine::cpu
