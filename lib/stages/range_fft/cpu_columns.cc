// SPDX-License-Identifier: GPL-3.0-or-later
// The range FFT with a sweep in each of a vector's floats. Samples are transposed as they are
// stored, 32 bits at a time, and converted afterwards.
#include "stages/range_fft/cpu_columns.h"

#include "core/full_scale.h"
#include "device/cpu/column_fft.h"
#include "device/cpu/transposes.h"

#include <algorithm>

namespace gr::gpuradar::engine::cpu {

namespace {

//! Sample \p n of the transposed words.
template <int Width, sample_type Type>
GPURADAR_INLINE inline column<Width> sample_at(const float* words, int n)
{
    column<Width> made{};
    if constexpr (Type == sample_type::complex64) {
        made = column<Width>::at(words + size_t{2} * n * Width);
    } else if constexpr (Type == sample_type::float32) {
        load<Width>(made.real, words + size_t{1} * n * Width);
    } else {
        using signed_words = typename vector_type<Width>::indices;
        signed_words pair;
        std::memcpy(&pair, words + size_t{1} * n * Width, sizeof pair);
        const signed_words low = ((pair & 0xFFFF) ^ 0x8000) - 0x8000;
        made = {__builtin_convertvector(low, floats<Width>),
                __builtin_convertvector(pair >> 16, floats<Width>)};
        made = made * full_scale(int16_t{1});
    }
    return made;
}

template <sample_type Type>
class column_range_fft : public transform
{
public:
    column_range_fft(const range_fft_spec& spec, int width)
        : d_spec(spec), d_weights(to_floats(spec.weights)), d_fft(spec.input.cells, width),
          d_words(round_up(d_fft.size(), size_t{1} * width * width)), d_columns(d_fft.size()),
          d_from(width), d_to(width)
    {
        // The conjugate of an FFT is the FFT of the conjugate, read backwards.
        const int length = d_fft.length();
        for (std::complex<float>& weight : d_weights)
            weight = spec.conjugates_output ? std::conj(weight) : weight;
        for (int part = 0; part < static_cast<int>(round_up(2 * spec.output_cells, width));
             ++part) {
            const int cell = part / 2 % length;
            const int bin = spec.conjugates_output ? (length - cell) % length : cell;
            d_places.push_back((2 * d_fft.place(bin) + part % 2) * width);
        }
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const size_t each = size_t{1} * d_spec.input.rows * cpis.count;
        const size_t rows = each * d_spec.input.channels;
        for (size_t first = 0; first < rows; first += d_from.size()) {
            for (size_t i = 0; i < d_from.size(); ++i) {
                const size_t row = std::min(first + i, rows - 1); // the last fills the vector
                d_from[i] = in.row<float>(static_cast<int>(row / each), row % each);
                d_to[i] = out.row<float>(static_cast<int>(row / each), row % each);
            }
            transform_sweeps(in.pitch, out.pitch);
        }
    }

private:
    void transform_sweeps(size_t in_pitch, size_t out_pitch)
    {
        const int words = d_fft.length() * (Type == sample_type::complex64 ? 2 : 1);
        float* columns = d_columns.data();
        with_vectors(d_fft.width(), [&](auto width) GPURADAR_INLINE {
            rows_to_columns<width()>(d_from.data(), words, d_words.data(), width() * in_pitch / 4);
            weigh<width()>(d_words.data(), columns);
        });
        d_fft.forward(columns);
        const int* places = d_places.data();
        with_vectors(d_fft.width(), [&](auto width) GPURADAR_INLINE {
            columns_to_rows<width()>([=](int part) { return columns + places[part]; },
                                     2 * d_spec.output_cells, d_to.data(), width() * out_pitch / 4);
        });
    }

    template <int Width>
    GPURADAR_INLINE void weigh(const float* words, float* columns) const
    {
        const int length = d_fft.length();
        // The mean is taken from the first sample, so that a large offset costs no precision.
        column<Width> first{};
        column<Width> mean{};
        if (d_spec.remove_mean) {
            first = sample_at<Width, Type>(words, 0);
            for (int n = length % 2; n < length; n += 2)
                mean = mean + ((sample_at<Width, Type>(words, n) - first) +
                               (sample_at<Width, Type>(words, n + 1) - first));
            mean = mean * (1.0F / static_cast<float>(length));
        }
        const float sign = d_spec.conjugates_input != d_spec.conjugates_output ? -1.0F : 1.0F;
        const std::complex<float>* weights = d_weights.data();
        for (int n = 0; n < length; ++n) {
            column<Width> beat = sample_at<Width, Type>(words, n) - first - mean;
            beat.imag *= sign;
            (beat * weights[n]).put(columns + size_t{2} * n * Width);
        }
    }

    range_fft_spec d_spec;
    complex_floats d_weights;
    column_fft d_fft;
    column_buffer d_words, d_columns;
    std::vector<int> d_places; //!< in the columns, of each of an output row's floats
    std::vector<const float*> d_from;
    std::vector<float*> d_to;
};

} // namespace

std::unique_ptr<transform> make_by_columns(const range_fft_spec& spec, int width)
{
    if (spec.input.type == sample_type::complex64)
        return std::make_unique<column_range_fft<sample_type::complex64>>(spec, width);
    if (spec.input.type == sample_type::float32)
        return std::make_unique<column_range_fft<sample_type::float32>>(spec, width);
    return std::make_unique<column_range_fft<sample_type::complex_int16>>(spec, width);
}

} // namespace gr::gpuradar::engine::cpu
