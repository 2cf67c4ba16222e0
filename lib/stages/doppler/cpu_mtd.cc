// SPDX-License-Identifier: GPL-3.0-or-later
// MTD with a vector's floats along range, so that nothing is transposed. A strip is one vector's
// cells through all the pulses, and a tile is as many strips as stay in the second-level cache.
#include "stages/doppler/cpu_mtd.h"

#include "device/cpu/column_fft.h"
#include "device/cpu/rows.h"
#include "device/cpu/vectors.h"
#include "dsp/fourier.h"

namespace gr::gpuradar::engine::cpu {

namespace {

//! The number of bins itself if the FFT can take it, or else what Bluestein's algorithm needs.
int transform_length(int bins, int pulses)
{
    return column_fft::takes(bins) ? bins : 8 * smooth_length(parts_of(bins + pulses - 1, 8));
}

class mtd_engine : public transform
{
public:
    mtd_engine(const mtd_spec& spec, int width)
        : d_spec(spec), d_taps(to_floats(spec.canceller)),
          d_window(to_floats(spec.output.doppler.window)),
          d_fft(transform_length(spec.output.doppler.bins, static_cast<int>(d_window.size())),
                width),
          // A column more than a strip needs, or strips would share the cache's sets.
          d_strip_size(d_fft.size() + size_t{2} * width),
          d_strips(static_cast<int>(std::clamp<size_t>(tile_columns / d_fft.length(), 1,
                                                       parts_of(spec.input.cells, width)))),
          d_tile(d_strip_size * d_strips)
    {
        const doppler_filters& doppler = spec.output.doppler;
        if (d_fft.length() != doppler.bins)
            plan_bluestein(doppler.bins);
        for (int bin = doppler.first_bin; bin < doppler.first_bin + spec.output.rows; ++bin) {
            const int index = bin < 0 ? bin + doppler.bins : bin;
            d_row_columns.push_back(d_chirp.empty() ? d_fft.place(index) : index);
        }
    }

    void run(const cube& in, const cube& out, const batch& cpis) override
    {
        const int step = d_strips * d_fft.width();
        for (int cpi = 0; cpi < cpis.count; ++cpi)
            for (int channel = 0; channel < d_spec.input.channels; ++channel)
                for (int first = 0; first < d_spec.input.cells; first += step)
                    filter_tile(in, out, channel, cpi, first,
                                std::min(step, d_spec.input.cells - first));
    }

private:
    static constexpr size_t tile_columns = 2048; //!< CPUs with wider vectors have larger caches

    //! A DFT is a product with a chirp, a convolution with its conjugate, and the product again.
    void plan_bluestein(int bins)
    {
        const int length = d_fft.length();
        complex_taps kernel(length);
        for (int64_t n = 0; n < bins; ++n) {
            const std::complex<double> chirp =
                design::phasor(-0.5 * static_cast<double>(n * n % (2 * int64_t{bins})) / bins);
            d_chirp.emplace_back(chirp);
            kernel[(length - n) % length] = chirp;
            if (n < static_cast<int64_t>(d_window.size()))
                kernel[n] = chirp;
        }
        d_spectrum = d_fft.placed(correlation_spectrum(kernel, length));
    }

    void filter_tile(const cube& in, const cube& out, int channel, size_t cpi, int first, int cells)
    {
        with_vectors(d_fft.width(), [&](auto width) GPURADAR_INLINE {
            gather<width()>(in.row<sample>(channel, cpi * d_spec.input.rows) + first,
                            in.pitch / sizeof(float), cells);
        });
        for (int strip = 0; strip < parts_of(cells, d_fft.width()); ++strip) {
            float* columns = d_tile.data() + strip * d_strip_size;
            std::fill(columns + d_window.size() * 2 * d_fft.width(), columns + d_fft.size(), 0.0F);
            if (d_chirp.empty())
                d_fft.forward(columns);
            else
                d_fft.filter(columns, d_spectrum);
        }
        with_vectors(d_fft.width(), [&](auto width) GPURADAR_INLINE {
            auto* map = out.row<float>(channel, cpi * d_spec.output.rows);
            if (d_spec.output.type == sample_type::float32)
                scatter<width(), 1>(map + first, out.pitch / sizeof(float), cells);
            else
                scatter<width(), 2>(map + 2 * first, out.pitch / sizeof(float), cells);
        });
    }

    //! Fills the tile with the cancelled and weighted pulses.
    template <int Width>
    GPURADAR_INLINE void gather(const sample* corner, size_t pitch, int cells)
    {
        const size_t pulses = d_window.size();
        const size_t span = d_taps.size();
        const size_t strip_size = d_strip_size;
        const float* taps = d_taps.data();
        const sample* chirp = d_chirp.empty() ? nullptr : d_chirp.data();
        for (size_t pulse = 0; pulse < pulses; ++pulse) {
            const float weight = d_window[pulse];
            const float first_tap = taps[0] * weight;
            const float* row = reinterpret_cast<const float*>(corner) + pulse * pitch;
            const float* coming =
                row + (span - 1 + std::min(rows_ahead, pulses - 1 - pulse)) * pitch;
            float* to = d_tile.data() + pulse * 2 * Width;
            for (int at = 0; at < 2 * cells; at += 2 * Width, to += strip_size) {
                const int left = 2 * cells - at;
                __builtin_prefetch(coming + at);
                __builtin_prefetch(coming + at + Width);
                const auto pairs_at = [&](size_t tap) GPURADAR_INLINE {
                    column<Width> pairs;
                    load<Width>(pairs.real, row + tap * pitch + at, left);
                    load<Width>(pairs.imag, row + tap * pitch + at + Width, left - Width);
                    return pairs;
                };
                column<Width> sum = pairs_at(0) * first_tap;
                for (size_t tap = 1; tap < span; ++tap)
                    sum = sum + pairs_at(tap) * (taps[tap] * weight);
                shuffle<Width, unzip>(sum.real, sum.imag);
                if (chirp != nullptr)
                    sum = sum * chirp[pulse];
                sum.put(to);
            }
        }
    }

    //! Writes the tile's bins to a map, whose cells have \p Parts floats.
    template <int Width, int Parts>
    GPURADAR_INLINE void scatter(float* corner, size_t pitch, int cells)
    {
        const size_t rows = d_row_columns.size();
        const size_t strip_size = d_strip_size;
        const sample* chirp = d_chirp.empty() ? nullptr : d_chirp.data();
        for (size_t row = 0; row < rows; ++row) {
            const size_t index = d_row_columns[row];
            const float* from = d_tile.data() + index * 2 * Width;
            float* to = corner + row * pitch;
            const float* coming = to + std::min(rows_ahead, rows - 1 - row) * pitch;
            for (int at = 0; at < Parts * cells; at += Parts * Width, from += strip_size) {
                const int left = Parts * cells - at;
                __builtin_prefetch(coming + at, 1);
                column<Width> bin = column<Width>::at(from);
                if constexpr (Parts == 1) {
                    store<Width>(to + at, bin.real * bin.real + bin.imag * bin.imag, left);
                } else {
                    __builtin_prefetch(coming + at + Width, 1);
                    if (chirp != nullptr)
                        bin = bin * chirp[index];
                    shuffle<Width, zip>(bin.real, bin.imag);
                    store<Width>(to + at, bin.real, left);
                    store<Width>(to + at + Width, bin.imag, left - Width);
                }
            }
        }
    }

    //! How far ahead rows are fetched. A tile's are too short for the CPU to foresee the next.
    static constexpr size_t rows_ahead = 2;

    mtd_spec d_spec;
    std::vector<float> d_taps, d_window;
    column_fft d_fft;
    size_t d_strip_size; //!< floats
    int d_strips;        //!< in a tile
    column_buffer d_tile;
    complex_floats d_chirp, d_spectrum; //!< only for Bluestein's algorithm
    std::vector<int> d_row_columns;     //!< where each of the map's rows is in a strip
};

} // namespace

std::unique_ptr<transform> make_mtd(const mtd_spec& spec, int width)
{
    return std::make_unique<mtd_engine>(spec, width);
}

std::unique_ptr<transform> make(host /*cpu*/, const mtd_spec& spec)
{
    return make_mtd(spec, vector_width());
}

} // namespace gr::gpuradar::engine::cpu
