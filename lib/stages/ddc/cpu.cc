// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/full_scale.h"
#include "device/cpu/rows.h"
#include "stages/ddc/spec.h"

#include <volk/volk.h>
#include <volk/volk_alloc.hh>

namespace gr::gpuradar::engine::cpu {

namespace {

class ddc : public transform
{
public:
    explicit ddc(const ddc_spec& spec)
        : d_spec(spec), d_taps(spec.taps.begin(), spec.taps.end()),
          d_table(mixer_table(spec.mixer, spec.input.cells)),
          d_mixed(spec.input.cells + spec.taps.size())
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const int rows = d_spec.input.rows;
        for_each_row(d_spec.input, cpis, [&](int channel, size_t row) {
            mix(in.row<std::byte>(channel, row));
            const uint64_t pulse = cpis.index(static_cast<int>(row / rows)) * rows + row % rows;
            const sample turn(
                std::polar(1.0, -M_PI * oscillator::half_turns(d_spec.mixer.phase(pulse, 0))));
            auto* to = out.row<sample>(channel, row);
            for (int k = 0; k < d_spec.output_cells; ++k) {
                volk_32fc_32f_dot_prod_32fc(to + k, &d_mixed[d_spec.lead + k * d_spec.decimation],
                                            d_taps.data(), d_taps.size());
                to[k] *= turn;
            }
        });
    }

private:
    //! Mixes a row into d_mixed, leaving half a filter of zeros on each side.
    void mix(const std::byte* row)
    {
        sample* to = &d_mixed[d_taps.size() / 2];
        const auto* integers = reinterpret_cast<const int16_t*>(row);
        const auto each = [&](auto value) {
            for (size_t i = 0; i < d_table.size(); ++i)
                to[i] = d_table[i] * value(i);
        };
        switch (d_spec.input.type) {
        case sample_type::int16:
            return each([&](size_t i) { return full_scale(integers[i]); });
        case sample_type::complex_int16:
            return each([&](size_t i) {
                return sample(full_scale(integers[2 * i]), full_scale(integers[2 * i + 1]));
            });
        case sample_type::float32:
            return each([&](size_t i) { return reinterpret_cast<const float*>(row)[i]; });
        default:
            return volk_32fc_x2_multiply_32fc(to, reinterpret_cast<const sample*>(row),
                                              d_table.data(), d_table.size());
        }
    }

    ddc_spec d_spec;
    volk::vector<float> d_taps; // VOLK 2.5 loads taps as aligned even in its unaligned kernels
    complex_floats d_table;
    complex_floats d_mixed;
};

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const ddc_spec& spec)
{
    return std::make_unique<ddc>(spec);
}

} // namespace gr::gpuradar::engine::cpu
