// SPDX-License-Identifier: GPL-3.0-or-later
// The forward FFT decimates in frequency and the inverse in time, so that a filter never has to
// put the bins in order. An inverse DFT is a forward one with the real and imaginary parts swapped.
#include "device/cpu/column_fft.h"

#include "device/cpu/butterflies.h"

#include <stdexcept>
#include <string>

namespace gr::gpuradar::engine::cpu {

namespace {

//! What a pass does to each set of columns. The last pass has no twiddles, and in a filter it is
//! also the inverse's first.
enum class step { split, last, filter, join };

template <step Step, int Radix, int Width>
GPURADAR_INLINE inline void take_step(float* first, size_t apart,
                                      const std::complex<float>* factors)
{
    column<Width> x[Radix];
    unrolled<Radix>([&](auto n) GPURADAR_INLINE {
        x[n] = column<Width>::at(first + n * apart);
        if constexpr (Step == step::join)
            x[n] = n == 0 ? x[n].swapped() : x[n].swapped() * factors[n];
    });
    butterfly<Radix>(x);
    if constexpr (Step == step::filter) {
        unrolled<Radix>([&](auto n) GPURADAR_INLINE { x[n] = (x[n] * factors[n]).swapped(); });
        butterfly<Radix>(x);
    }
    unrolled<Radix>([&](auto n) GPURADAR_INLINE {
        if constexpr (Step == step::split)
            x[n] = n == 0 ? x[n] : x[n] * factors[n];
        else if constexpr (Step != step::last)
            x[n] = x[n].swapped();
        x[n].put(first + n * apart);
    });
}

//! One pass over \p count columns. \p factors are its twiddles, or a filter's gains.
template <step Step, int Radix>
void run_pass(int width, int stride, float* columns, int count, const std::complex<float>* factors)
{
    with_vectors(width, [=](auto constant) GPURADAR_INLINE {
        constexpr int lanes = decltype(constant)::value;
        constexpr size_t size = size_t{2} * lanes;
        for (int run = 0; run < count; run += Radix * stride) {
            if constexpr (Step == step::last || Step == step::filter) {
                take_step<Step, Radix, lanes>(columns + run * size, size,
                                              Step == step::filter ? factors + run : nullptr);
            } else {
                for (int i = 0; i < stride; ++i)
                    take_step<Step, Radix, lanes>(columns + (run + i) * size, stride * size,
                                                  factors + i * Radix);
            }
        }
    });
}

template <step Step, typename... Arguments>
void run_pass_of(int radix, Arguments... arguments)
{
    switch (radix) {
    case 13:
        return run_pass<Step, 13>(arguments...);
    case 11:
        return run_pass<Step, 11>(arguments...);
    case 8:
        return run_pass<Step, 8>(arguments...);
    case 7:
        return run_pass<Step, 7>(arguments...);
    case 5:
        return run_pass<Step, 5>(arguments...);
    case 4:
        return run_pass<Step, 4>(arguments...);
    case 3:
        return run_pass<Step, 3>(arguments...);
    case 2:
        return run_pass<Step, 2>(arguments...);
    default:
        return run_pass<Step, 1>(arguments...);
    }
}

//! 1 if no pass divides the length.
int first_radix(int length)
{
    // Two passes of 4 are less work than one of 8 and one of 2.
    if (length % 16 == 0 && length % 32 != 0)
        return 4;
    for (const int radix : {8, 4, 2, 3, 5, 7, 11, 13})
        if (length % radix == 0)
            return radix;
    return 1;
}

} // namespace

bool column_fft::takes(int length)
{
    while (first_radix(length) > 1)
        length /= first_radix(length);
    return length == 1;
}

column_fft::column_fft(int length, int width) : d_width(width), d_places(length)
{
    if (!takes(length))
        throw std::invalid_argument("there is no column FFT of " + std::to_string(length));
    int run = length;
    do {
        const int radix = first_radix(run);
        pass made{radix, run / radix, {}};
        for (int i = 0; i < made.stride; ++i)
            for (int n = 0; n < radix; ++n)
                made.twiddles.emplace_back(std::polar(1.0, -2 * M_PI * i * n / run));
        for (int bin = 0; bin < length; ++bin)
            d_places[bin] += bin / (length / run) % radix * made.stride;
        run = made.stride;
        d_passes.push_back(std::move(made));
    } while (run > 1);
}

complex_floats column_fft::placed(const complex_floats& spectrum) const
{
    complex_floats gains(spectrum.size());
    for (int bin = 0; bin < length(); ++bin)
        gains[place(bin)] = spectrum[bin];
    return gains;
}

void column_fft::forward(float* columns) const { descend(0, columns, length(), nullptr); }

void column_fft::filter(float* columns, const complex_floats& spectrum) const
{
    descend(0, columns, length(), spectrum.data());
}

// Runs the passes from `level` on over `count` columns and, given gains, back again.
void column_fft::descend(size_t level, float* columns, int count,
                         const std::complex<float>* gains) const
{
    const auto& [radix, stride, twiddles] = d_passes[level];
    if (stride == 1 && gains != nullptr)
        return run_pass_of<step::filter>(radix, d_width, 1, columns, count, gains);
    if (stride == 1)
        return run_pass_of<step::last>(radix, d_width, 1, columns, count, gains);

    run_pass_of<step::split>(radix, d_width, stride, columns, count, twiddles.data());
    // What is too large for the first-level cache is finished a part at a time.
    constexpr size_t cached_floats = 4096;
    const size_t size = size_t{2} * d_width;
    const int part = count * size > cached_floats ? stride : count;
    for (int at = 0; at < count; at += part)
        descend(level + 1, columns + at * size, part, gains != nullptr ? gains + at : nullptr);
    if (gains != nullptr)
        run_pass_of<step::join>(radix, d_width, stride, columns, count, twiddles.data());
}

} // namespace gr::gpuradar::engine::cpu
