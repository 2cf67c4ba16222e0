// SPDX-License-Identifier: GPL-3.0-or-later
// Compression with a row in each of a vector's floats. The rows are transposed on their way in and
// out, and the FFTs between then need no shuffles.
#include "stages/compression/cpu_columns.h"

#include "device/cpu/column_fft.h"
#include "device/cpu/transposes.h"

#include <algorithm>

namespace gr::gpuradar::engine::cpu {

namespace {

class column_compression : public transform
{
public:
    column_compression(const compression_spec& spec, int length, int width)
        : d_spec(spec), d_fft(length, width),
          d_spectrum(d_fft.placed(correlation_spectrum(spec.filter, length))),
          d_columns(round_up(d_fft.size(), size_t{1} * width * width)), d_from(width), d_to(width)
    {
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const int step = d_fft.length() - static_cast<int>(d_spec.filter.size()) + 1;
        const size_t each = size_t{1} * d_spec.input.rows * cpis.count;
        const size_t rows = each * d_spec.input.channels;
        for (size_t first = 0; first < rows; first += d_from.size())
            for (ptrdiff_t start = 0; start < d_spec.output_cells; start += step) {
                for (size_t i = 0; i < d_from.size(); ++i) {
                    const size_t row = std::min(first + i, rows - 1); // the last fills the vector
                    d_from[i] = in.row<float>(static_cast<int>(row / each), row % each) + 2 * start;
                    d_to[i] = out.row<float>(static_cast<int>(row / each), row % each) + 2 * start;
                }
                compress(std::min<int>(d_fft.length(), d_spec.input.cells - start),
                         std::min<int>(step, d_spec.output_cells - start));
            }
    }

private:
    void compress(int samples, int cells)
    {
        float* columns = d_columns.data();
        with_vectors(d_fft.width(), [&](auto width) GPURADAR_INLINE {
            rows_to_columns<width()>(d_from.data(), 2 * samples, columns);
        });
        std::fill(columns + size_t{2} * samples * d_fft.width(), columns + d_fft.size(), 0.0F);
        d_fft.filter(columns, d_spectrum);
        with_vectors(d_fft.width(), [&](auto width) GPURADAR_INLINE {
            columns_to_rows<width()>([&](int part) { return columns + part * width(); }, 2 * cells,
                                     d_to.data());
        });
    }

    compression_spec d_spec;
    column_fft d_fft;
    complex_floats d_spectrum;
    column_buffer d_columns;
    std::vector<float*> d_from, d_to; //!< the segment in hand, in each of the rows
};

} // namespace

std::unique_ptr<transform> make_by_columns(const compression_spec& spec, int length, int width)
{
    return std::make_unique<column_compression>(spec, length, width);
}

} // namespace gr::gpuradar::engine::cpu
