// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu/fft.h"
#include "device/cpu/simd.h"
#include "stages/compression/cpu_columns.h"

#include <cmath>

namespace gr::gpuradar::engine::cpu {

namespace {

//! The FFT length that compresses a row with the least work, whole or by overlap-save.
int segment_length(const compression_spec& spec)
{
    const int taps = static_cast<int>(spec.filter.size());
    const auto cost = [&](int length) {
        const double overhead = 300;
        const double awkwardness = (length & (length - 1)) == 0 ? 1.0 : 1.5;
        return parts_of(spec.output_cells, length - taps + 1) *
               (overhead + awkwardness * length * std::log2(length));
    };
    int best = smooth_length(spec.input.cells);
    for (int length = 64; length < 2 * spec.input.cells; length *= 2)
        if (length >= taps && cost(length) < cost(best))
            best = length;
    return best;
}

//! Whether a CPI's rows mostly fill the vectors, and their segments fit the second-level cache.
bool suits_columns(const compression_spec& spec, int length, int width)
{
    constexpr size_t cached_bytes = size_t{512} << 10U;
    const size_t rows = size_t{1} * spec.input.channels * spec.input.rows;
    return 4 * rows >= 3 * round_up(rows, width) && sizeof(sample) * length * width <= cached_bytes;
}

//! A row at a time, by FFTW.
class compression : public transform
{
public:
    compression(const compression_spec& spec, int length)
        : d_spec(spec), d_length(length), d_spectrum(correlation_spectrum(spec.filter, length)),
          d_forward(length, 1, FFTW_FORWARD), d_inverse(length, 1, FFTW_BACKWARD)
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const int step = d_length - static_cast<int>(d_spec.filter.size()) + 1;
        for_each_row(d_spec.input, cpis, [&](int channel, size_t row) {
            for (int start = 0; start < d_spec.output_cells; start += step) {
                const int count = std::min(d_length, d_spec.input.cells - start);
                std::fill(
                    std::copy_n(in.row<sample>(channel, row) + start, count, d_forward.in.begin()),
                    d_forward.in.end(), sample{});
                d_forward.run();
                volk_32fc_x2_multiply_32fc(d_inverse.in.data(), d_forward.out.data(),
                                           d_spectrum.data(), d_length);
                d_inverse.run();
                std::copy_n(d_inverse.out.begin(), std::min(step, d_spec.output_cells - start),
                            out.row<sample>(channel, row) + start);
            }
        });
    }

private:
    compression_spec d_spec;
    int d_length;
    complex_floats d_spectrum;
    fft d_forward, d_inverse;
};

} // namespace

std::unique_ptr<transform> make(host /*cpu*/, const compression_spec& spec)
{
    const int length = segment_length(spec);
    const int width = vector_width();
    if (suits_columns(spec, length, width))
        return make_by_columns(spec, length, width);
    return std::make_unique<compression>(spec, length);
}

} // namespace gr::gpuradar::engine::cpu
