// SPDX-License-Identifier: GPL-3.0-or-later
#include "radio/regridder.h"

#include <volk/volk.h>

#include <numeric>

namespace gr::gpuradar {

namespace {

constexpr size_t history = 4 * regridder::reach; // floats: I and Q of 2·reach samples
constexpr size_t piece = 2048;                   // floats that are filtered at a time
constexpr double least_fraction = 0.002;
constexpr double kaiser_beta = 5.2;

//! A windowed sinc, \p x samples from its middle.
double interpolator(double x)
{
    const double edge = x / (regridder::reach + 0.5);
    const double window =
        std::cyl_bessel_i(0, kaiser_beta * std::sqrt(std::max(1 - edge * edge, 0.0)));
    return window * std::sin(M_PI * x) / (M_PI * x);
}

} // namespace

void regridder::restart(double fraction)
{
    d_filters = std::abs(fraction) >= least_fraction;
    if (!d_filters)
        return;
    for (size_t tap = 0; tap < d_taps.size(); ++tap)
        d_taps[tap] = static_cast<float>(interpolator(static_cast<double>(tap) - reach + fraction));
    const float gain = std::accumulate(d_taps.begin(), d_taps.end(), 0.0F);
    for (float& tap : d_taps)
        tap /= gain;
    for (std::vector<float>& parts : d_parts)
        parts.assign(history + piece, 0);
}

void regridder::run(const gr_vector_const_void_star& from, size_t first,
                    const gr_vector_void_star& to, size_t to_first, size_t count)
{
    if (!d_filters)
        return copy_samples(from, first, to, to_first, count, d_format.size());
    std::array<float, piece> sums{};
    for (size_t channel = 0; channel < d_parts.size(); ++channel) {
        float* parts = d_parts[channel].data();
        for (size_t done = 0; done < 2 * count; done += piece) {
            const size_t size = std::min(piece, 2 * count - done);
            const size_t in = 2 * first + done, out = 2 * to_first + done;
            if (d_format.is_int16)
                volk_16i_s32f_convert_32f(parts + history,
                                          static_cast<const int16_t*>(from[channel]) + in, 1, size);
            else
                std::copy_n(static_cast<const float*>(from[channel]) + in, size, parts + history);

            std::fill_n(sums.begin(), size, 0.0F);
            // A third of the taps at a time fit the registers.
            constexpr size_t group = 11;
            static_assert((2 * reach + 1) % group == 0);
            for (size_t tap = 0; tap < d_taps.size(); tap += group)
                for (size_t i = 0; i < size; ++i) {
                    float sum = sums[i];
                    for (size_t k = 0; k < group; ++k)
                        sum += d_taps[tap + k] * parts[i + 2 * (tap + k)];
                    sums[i] = sum;
                }

            if (d_format.is_int16)
                volk_32f_s32f_convert_16i(static_cast<int16_t*>(to[channel]) + out, sums.data(), 1,
                                          size);
            else
                std::copy_n(sums.begin(), size, static_cast<float*>(to[channel]) + out);
            std::copy(parts + size, parts + size + history, parts);
        }
    }
}

} // namespace gr::gpuradar
