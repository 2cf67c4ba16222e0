// SPDX-License-Identifier: GPL-3.0-or-later
// The CPU's vector engines, at every width that this CPU has. Flowgraphs reach only the widest.
#include "device/cpu/simd.h"
#include "dsp/fourier.h"
#include "dsp/tables.h"
#include "stages/compression/cpu_columns.h"
#include "stages/doppler/cpu_mtd.h"
#include "stages/range_fft/cpu_columns.h"

#include <boost/test/unit_test.hpp>

#include <random>

using namespace gr::gpuradar;
using engine::complex_floats;

namespace {

complex_floats noise(size_t count)
{
    std::mt19937 random;
    std::normal_distribution<float> normal;
    complex_floats made(count);
    for (std::complex<float>& each : made)
        each = {normal(random), normal(random)};
    return made;
}

template <typename T>
engine::cube rows_at(T* first, int pitch)
{
    return {{reinterpret_cast<std::byte*>(first)}, pitch * sizeof(T)};
}

template <typename T>
double relative_error(const std::vector<T>& got, const complex_taps& wanted)
{
    double error = 0.0;
    for (size_t i = 0; i < got.size(); ++i)
        error += std::norm(std::complex<double>(got[i]) - wanted[i]);
    return std::sqrt(error / design::energy(wanted));
}

engine::mtd_spec mtd_of(int pulses, int bins, int cells, sample_type type)
{
    engine::mtd_spec spec{{}, {}, {1.0, -0.5}, true, 1};
    spec.input.rows = pulses + 1;
    spec.input.cells = spec.output.cells = cells;
    spec.output.type = type;
    spec.output.rows = spec.output.doppler.bins = bins;
    spec.output.doppler.first_bin = -(bins / 2);
    for (int pulse = 0; pulse < pulses; ++pulse)
        spec.output.doppler.window.push_back(1.0 + pulse % 3);
    return spec;
}

complex_taps plain_mtd(const engine::mtd_spec& spec, const complex_floats& x)
{
    const doppler_filters& doppler = spec.output.doppler;
    const int cells = spec.input.cells;
    complex_taps map(size_t{1} * doppler.bins * cells);
    for (int row = 0; row < doppler.bins; ++row)
        for (int pulse = 0; pulse < spec.input.rows - 1; ++pulse) {
            const std::complex<double> weight =
                doppler.window[pulse] *
                design::phasor(-1.0 * (doppler.first_bin + row) * pulse / doppler.bins);
            for (int cell = 0; cell < cells; ++cell)
                for (int tap = 0; tap < 2; ++tap)
                    map[row * cells + cell] +=
                        weight * spec.canceller[tap] *
                        std::complex<double>(x[(pulse + tap) * cells + cell]);
        }
    return map;
}

//! Checks a map of \p T against \p wanted, and against itself when it is made in two parts.
template <typename T>
void check_mtd(engine::mtd_spec spec, int width, complex_floats x, const complex_taps& wanted)
{
    const int cells = spec.input.cells;
    std::vector<T> whole(wanted.size());
    std::vector<T> parted(wanted.size());
    const auto make = [&](std::vector<T>& map, int first, int count) {
        spec.input.cells = spec.output.cells = count;
        engine::cpu::make_mtd(spec, width)
            ->run(rows_at(&x[first], cells), rows_at(&map[first], cells), {0, 1, 1});
    };
    make(whole, 0, cells);
    make(parted, 3, cells - 3);
    make(parted, 0, 3);
    BOOST_TEST(relative_error(whole, wanted) < 1e-6);
    BOOST_TEST((whole == parted));
}

} // namespace

BOOST_AUTO_TEST_SUITE(cpu_vectors)

BOOST_AUTO_TEST_CASE(mtd_is_the_dft_wherever_a_cell_lies_in_a_vector)
{
    const std::vector<std::pair<int, int>> sizes{
        {1, 1},     {2, 2},   {3, 3},     {4, 4},     {5, 5},     {7, 7},     {8, 8},    {1, 17},
        {11, 11},   {13, 13}, {140, 143}, {16, 16},   {30, 31},   {45, 45},   {49, 49},  {20, 64},
        {100, 100}, {9, 127}, {97, 97},   {126, 128}, {210, 210}, {500, 512}, {40, 1021}};
    for (const auto& [pulses, bins] : sizes) {
        const int cells = 45;
        const complex_floats x = noise(size_t{1} * (pulses + 1) * cells);
        const engine::mtd_spec spec = mtd_of(pulses, bins, cells, sample_type::complex64);
        const complex_taps map = plain_mtd(spec, x);
        complex_taps power;
        for (const std::complex<double>& cell : map)
            power.emplace_back(std::norm(cell));
        for (int width = 4; width <= engine::cpu::vector_width(); width *= 2) {
            BOOST_TEST_INFO_SCOPE(pulses << " pulses, " << bins << " bins, width " << width);
            check_mtd<std::complex<float>>(spec, width, x, map);
            check_mtd<float>(mtd_of(pulses, bins, cells, sample_type::float32), width, x, power);
        }
    }
}

BOOST_AUTO_TEST_CASE(compression_is_the_correlation_whatever_the_batch)
{
    constexpr int cpis = 3;
    constexpr int rows = 7;
    const std::vector<std::array<int, 3>> sizes{{1, 1, 1},      {5, 2, 5},     {21, 21, 21},
                                                {59, 9, 60},    {203, 13, 64}, {1000, 85, 1024},
                                                {301, 30, 315}, {200, 9, 143}, {999, 100, 512}};
    for (const auto& [samples, taps, length] : sizes) {
        const int cells = samples - taps + 1;
        complex_floats x = noise(size_t{1} * cpis * rows * samples);
        engine::compression_spec spec{{}, {x.rbegin(), x.rbegin() + taps}, cells, true, cpis};
        spec.input.rows = rows;
        spec.input.cells = samples;
        complex_taps wanted(size_t{1} * cpis * rows * cells);
        for (size_t i = 0; i < wanted.size(); ++i)
            for (int tap = 0; tap < taps; ++tap)
                wanted[i] += std::complex<double>(x[i / cells * samples + i % cells + tap]) *
                             std::conj(spec.filter[tap]);
        for (int width = 4; width <= engine::cpu::vector_width(); width *= 2) {
            BOOST_TEST_INFO_SCOPE(samples << " samples, FFTs of " << length << ", width " << width);
            const auto compression = engine::cpu::make_by_columns(spec, length, width);
            complex_floats together(wanted.size());
            complex_floats singly(wanted.size());
            compression->run(rows_at(x.data(), samples), rows_at(together.data(), cells),
                             {0, 1, cpis});
            for (int first = (cpis - 1) * rows; first >= 0; first -= rows)
                compression->run(rows_at(&x[first * samples], samples),
                                 rows_at(&singly[first * cells], cells), {0, 1, 1});
            BOOST_TEST(relative_error(together, wanted) < 1e-6);
            BOOST_TEST((together == singly));
        }
    }
}

BOOST_AUTO_TEST_CASE(the_range_fft_is_the_dft_of_16_bit_sweeps_less_their_mean)
{
    constexpr int rows = 19;
    for (const auto& [samples, cells] : {std::pair{1, 1}, {7, 7}, {45, 22}, {256, 256}, {390, 9}}) {
        std::vector<std::complex<int16_t>> x;
        for (const std::complex<float>& each : noise(size_t{1} * rows * samples))
            x.emplace_back(30000 + 100 * each.real(), -30000 + 100 * each.imag());
        const complex_floats weights = noise(samples);
        engine::range_fft_spec spec{
            {}, {weights.begin(), weights.end()}, false, true, samples > 1, cells, 1};
        spec.input.type = sample_type::complex_int16;
        spec.input.rows = rows;
        spec.input.cells = samples;
        complex_taps wanted(size_t{1} * rows * cells);
        for (size_t i = 0; i < wanted.size(); ++i) {
            const auto at = [&, first = i / spec.output_cells * spec.input.cells](int n) {
                return std::complex<double>(x[first + n].real(), x[first + n].imag()) / 32768.0;
            };
            std::complex<double> mean;
            for (int n = 0; n < samples && spec.remove_mean; ++n)
                mean += at(n) / (1.0 * samples);
            for (int n = 0; n < samples; ++n)
                wanted[i] += std::conj(spec.weights[n] * (at(n) - mean)) *
                             design::phasor(1.0 * n * static_cast<int>(i % cells) / samples);
        }
        for (int width = 4; width <= engine::cpu::vector_width(); width *= 2) {
            BOOST_TEST_INFO_SCOPE(samples << " samples, width " << width);
            complex_floats made(wanted.size());
            engine::cpu::make_by_columns(spec, width)
                ->run(rows_at(x.data(), samples), rows_at(made.data(), cells), {0, 1, 1});
            BOOST_TEST(relative_error(made, wanted) < 1e-6);
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()
