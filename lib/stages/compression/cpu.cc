// SPDX-License-Identifier: GPL-3.0-or-later
// Compression, the FMCW range FFT and MTD, on FFTW.
#include "device/cpu/rows.h"
#include "device/function_engine.h"
#include "dsp/tables.h"

#include <fftw3.h>
#include <volk/volk.h>
#include <volk/volk_alloc.hh>

#include <cmath>
#include <stdexcept>

namespace gr::gpuradar::engine::cpu {

namespace {

// GNU Radio's own FFT blocks and our lanes may plan at the same time.
[[maybe_unused]] const bool planner_locked = (fftwf_make_planner_thread_safe(), true);

//! \p width FFTs side by side: element i of FFT j is at i · width + j.
class fft
{
public:
    fft(int length, int width, int sign)
        : in(size_t{1} * length * width), out(in.size()),
          // Estimated, not measured, so that every lane and every run rounds alike.
          d_plan(fftwf_plan_many_dft(1, &length, width, reinterpret_cast<fftwf_complex*>(in.data()),
                                     nullptr, width, 1,
                                     reinterpret_cast<fftwf_complex*>(out.data()), nullptr, width,
                                     1, sign, FFTW_ESTIMATE | FFTW_PRESERVE_INPUT),
                 fftwf_destroy_plan)
    {
        if (!d_plan)
            throw std::runtime_error("FFTW can't plan an FFT of " + std::to_string(length));
    }

    void run() { fftwf_execute(d_plan.get()); }

    volk::vector<sample> in, out;

private:
    std::unique_ptr<fftwf_plan_s, void (*)(fftwf_plan)> d_plan;
};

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

class compression : public stage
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

std::unique_ptr<stage> make(const compression_spec& spec)
{
    return std::make_unique<compression>(spec, segment_length(spec));
}

std::unique_ptr<stage> make(const range_fft_spec& spec)
{
    const int length = spec.input.cells;
    const auto forward = std::make_shared<fft>(length, 1, FFTW_FORWARD);
    const std::vector<float> window = to_floats(spec.window);
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        for_each_row(spec.input, cpis, [&](int channel, size_t row) {
            if (spec.input.type == sample_type::float32)
                std::transform(window.begin(), window.end(), in.row<float>(channel, row),
                               forward->in.begin(), std::multiplies<>());
            else
                volk_32fc_32f_multiply_32fc(forward->in.data(), in.row<sample>(channel, row),
                                            window.data(), length);
            forward->run();
            if (spec.mirrored)
                std::reverse(forward->out.begin() + 1, forward->out.end());
            volk_32fc_conjugate_32fc(out.row<sample>(channel, row), forward->out.data(),
                                     spec.output_cells);
        });
    });
}

std::unique_ptr<stage> make(const mtd_spec& spec)
{
    // Range cells are taken a few at a time, so that their pulses stay in the first-level cache.
    constexpr int width = 16;
    const auto forward = std::make_shared<fft>(spec.output.doppler.bins, width, FFTW_FORWARD);
    const std::vector<float> taps = to_floats(spec.canceller);
    const std::vector<float> window = to_floats(spec.output.doppler.window);
    const auto filter_strip = [=](const cube& in, const cube& out, int channel, size_t cpi,
                                  int first) {
        const layout& map = spec.output;
        const int cells = std::min(width, map.cells - first);
        for (size_t pulse = 0; pulse < window.size(); ++pulse)
            cancel(&forward->in[pulse * width],
                   in.row<sample>(channel, cpi * spec.input.rows + pulse) + first, in.pitch, taps,
                   window[pulse], cells);
        forward->run();
        for (int row = 0; row < map.rows; ++row) {
            const int bin = map.doppler.first_bin + row;
            const size_t index = bin < 0 ? bin + map.doppler.bins : bin;
            store_map_cells(out.row<std::byte>(channel, cpi * map.rows + row), first,
                            &forward->out[index * width], cells, map.type == sample_type::float32);
        }
    };
    return function_stage([=](const cube& in, const cube& out, const batch& cpis) {
        for (int channel = 0; channel < spec.input.channels; ++channel)
            for (int cpi = 0; cpi < cpis.count; ++cpi)
                for (int first = 0; first < spec.input.cells; first += width)
                    filter_strip(in, out, channel, cpi, first);
    });
}

} // namespace gr::gpuradar::engine::cpu
