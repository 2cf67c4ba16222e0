// SPDX-License-Identifier: GPL-3.0-or-later
// The stages that need no FFT.
#include "device/cpu/rows.h"
#include "device/function_engine.h"
#include "device/map_cells.h"
#include "dsp/tables.h"

#include <volk/volk.h>
#include <volk/volk_alloc.hh>

namespace gr::gpuradar::engine::cpu {

namespace {

//! Writes \p cells of Σ weights[n] · row(n) over \p count rows.
template <typename Row>
void mix_rows(sample* to, const sample* weights, int count, int cells, Row row)
{
    std::fill_n(to, cells, sample{});
    auto* __restrict sum = reinterpret_cast<float*>(to);
    for (int n = 0; n < count; ++n) {
        const auto* __restrict from = reinterpret_cast<const float*>(row(n));
        const float real = weights[n].real();
        const float imag = weights[n].imag();
        for (int i = 0; i < 2 * cells; i += 2) {
            sum[i] += from[i] * real - from[i + 1] * imag;
            sum[i + 1] += from[i + 1] * real + from[i] * imag;
        }
    }
}

class ddc : public stage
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
    //! Leaves half a filter of zeros on each side.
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

std::unique_ptr<stage> make(const ddc_spec& spec) { return std::make_unique<ddc>(spec); }

std::unique_ptr<stage> make(const convert_spec& spec)
{
    const complex_floats gains = to_floats(spec.gains);
    return with_scalar(spec.format.scalar, [&](auto zero) {
        using scalar = decltype(zero);
        return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
            for_each_row(spec.output, cpis, [&](int channel, size_t row) {
                const sample_format format = spec.format;
                const size_t stride = spec.sample_stride / sizeof(scalar);
                const sample gain = gains[channel];
                const bool keep_integers = spec.keeps_integers();
                const size_t cells = spec.output.cells;
                const auto* from = in.row<scalar>(channel, row);
                auto* to = out.row<void>(channel, row);
                for (size_t cell = 0; cell < cells; ++cell)
                    convert_sample(from + cell * stride, format, gain.real(), gain.imag(),
                                   keep_integers, to, cell);
            });
        });
    });
}

std::unique_ptr<stage> make(const beam_spec& spec)
{
    const complex_floats matrix = beam_matrix(spec.weights);
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        const layout& input = spec.input;
        for (size_t row = 0; row < static_cast<size_t>(input.rows) * cpis.count; ++row)
            for (int beam = 0; beam < static_cast<int>(spec.weights.size()); ++beam)
                mix_rows(out.row<sample>(beam, row), &matrix[size_t{1} * beam * input.channels],
                         input.channels, input.cells,
                         [&](int channel) { return in.row<sample>(channel, row); });
    });
}

std::unique_ptr<stage> make(const bank_spec& spec)
{
    const complex_floats matrix = to_floats(spec.matrix);
    return function_stage([=, sum = complex_floats(spec.output.cells)](
                              const cube& in, const cube& out, const batch& cpis) mutable {
        const layout& map = spec.output;
        const int pulses = spec.input.rows;
        for_each_row(map, cpis, [&](int channel, size_t row) {
            mix_rows(sum.data(), &matrix[row % map.rows * pulses], pulses, map.cells,
                     [&](int pulse) {
                         return in.row<sample>(channel, row / map.rows * pulses + pulse);
                     });
            store_map_cells(out.row<std::byte>(channel, row), 0, sum.data(), map.cells,
                            map.type == sample_type::float32);
        });
    });
}

std::unique_ptr<stage> make(const mti_spec& spec)
{
    const std::vector<float> taps = to_floats(spec.taps);
    layout made = spec.input;
    made.rows -= static_cast<int>(taps.size()) - 1;
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(made, cpis, [&](int channel, size_t row) {
            cancel(out.row<sample>(channel, row),
                   in.row<sample>(channel, row + row / made.rows * (taps.size() - 1)), in.pitch,
                   taps, 1.0F, made.cells);
        });
    });
}

std::unique_ptr<stage> make(const shrink_spec& spec)
{
    const map_shape shape(spec.input);
    layout made = spec.input;
    made.rows = parts_of(shape.rows, spec.tile_rows);
    made.cells = parts_of(shape.cells, spec.tile_cells);
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(made, cpis, [&](int channel, size_t row) {
            const map_plane map{in.row<std::byte>(channel, row / made.rows * shape.rows), in.pitch,
                                shape.is_complex};
            for (int cell = 0; cell < made.cells; ++cell)
                out.row<float>(channel, row)[cell] =
                    tile_peak(shape, map, static_cast<int>(row % made.rows) * spec.tile_rows,
                              spec.tile_rows, cell * spec.tile_cells, spec.tile_cells);
        });
    });
}

} // namespace gr::gpuradar::engine::cpu
