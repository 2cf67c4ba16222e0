// SPDX-License-Identifier: GPL-3.0-or-later
#include "plots/range_envelope.h"

#include "design/fourier.h"

#include <algorithm>

namespace gr::gpuradar::plots {

namespace {

using design::phasor;

constexpr int delays = 8;   // tried within a cell
constexpr int ringing = 32; // cells by which a receiver's band limit lengthens an echo

double signed_fraction(size_t k, size_t size)
{
    return static_cast<double>(k) / size - (k < size / 2 ? 0 : 1);
}

// The DDC's gain at each of `size` frequencies across its output rate.
real_taps ddc_gains(const range_filters& filters, size_t size)
{
    real_taps gains(size, 1.0);
    if (filters.ddc.empty())
        return gains;
    const size_t fine = design::power_of_two_from(16 * filters.ddc.size());
    const complex_taps response = design::spectrum({filters.ddc.begin(), filters.ddc.end()}, fine);
    for (size_t k = 0; k < size; ++k) {
        const double point = std::abs(signed_fraction(k, size)) / filters.decimation * fine;
        const auto below = static_cast<size_t>(point);
        const double part = point - below;
        gains[k] = (1 - part) * std::abs(response[below]) + part * std::abs(response[below + 1]);
    }
    return gains;
}

// Of the compressed echo of a target whose Doppler is `shift` cycles a sample.
complex_taps compressed_spectrum(const range_filters& filters, double shift, size_t size)
{
    complex_taps echo = filters.replica.empty() ? filters.filter : filters.replica;
    for (size_t m = 0; m < echo.size(); ++m)
        echo[m] *= phasor(shift * m);
    complex_taps product = design::spectrum(echo, size);
    const complex_taps filter = design::spectrum(filters.filter, size);
    const real_taps ddc = ddc_gains(filters, size);
    for (size_t k = 0; k < size; ++k)
        product[k] *= std::conj(filter[k]) * ddc[k];
    return product;
}

// Half the envelope of a range FFT, which is symmetric.
std::vector<float> window_levels(const real_taps& window)
{
    const size_t length = window.size();
    const size_t size = design::power_of_two_from(delays * length);
    const complex_taps response = design::spectrum({window.begin(), window.end()}, size);
    const auto gain = [&](double cells) {
        return std::abs(response[std::llround(std::abs(cells) * size / length) % size]);
    };
    std::vector<float> levels(length / 2 + 1);
    for (size_t cell = 0; cell < levels.size(); ++cell)
        for (int step = -delays / 2; step <= delays / 2; ++step) {
            const double offset = static_cast<double>(step) / delays;
            levels[cell] = std::max<float>(levels[cell], gain(cell + offset) / gain(offset));
        }
    return levels;
}

} // namespace

range_envelope::range_envelope(const layout& map) : d_levels{1.0F}
{
    const range_filters& filters = map.range;
    if (!filters.fft_window.empty()) {
        d_period = static_cast<int>(filters.fft_window.size());
        d_half = d_period / 2;
        d_reach = d_period;
        d_mirrored = map.cells <= (d_period + 1) / 2;
        const std::vector<float> side = window_levels(filters.fft_window);
        d_levels.assign(side.rbegin(), side.rend() - 1);
        d_levels.insert(d_levels.end(), side.begin(), side.end());
    } else if (!filters.filter.empty()) {
        // A plain pulse's peak can be anywhere along a longer filter, hence no halving.
        const size_t longer = std::max(filters.filter.size(), filters.replica.size());
        d_reach = d_half =
            static_cast<int>(longer + filters.ddc.size() / filters.decimation / 2 + ringing);
        d_levels.assign(2 * d_half + 1, 0.0F);
        const size_t size = design::power_of_two_from(d_levels.size());
        for (const double doppler : {-0.5, 0.0, 0.5})
            include(compressed_spectrum(filters, doppler * map.prf / map.sample_rate, size));
        fill_nulls();
        fade_ringing();
    }
}

// include() delays through a brick wall. For a pulse that fills the band, its ringing falls so
// slowly that it would explain away real targets well beyond the pulse. A real filter's dies out.
void range_envelope::fade_ringing()
{
    for (int cell = 1; cell <= ringing; ++cell)
        for (const int side : {-1, 1})
            d_levels[d_half + side * (d_half - ringing + cell)] *=
                static_cast<float>(std::pow(std::cos(M_PI / 2 * cell / ringing), 2));
}

void range_envelope::include(const complex_taps& spectrum)
{
    const size_t size = spectrum.size();
    complex_taps delayed = spectrum;
    complex_taps step(size);
    for (size_t k = 0; k < size; ++k)
        step[k] = phasor(-signed_fraction(k, size) / delays);
    for (int delay = 0; delay < delays; ++delay) {
        const complex_taps cells = design::inverse_spectrum(delayed);
        const auto peak = std::max_element(cells.begin(), cells.end(), [](auto first, auto second) {
            return std::norm(first) < std::norm(second);
        });
        const size_t first = peak - cells.begin() + size - d_half;
        for (size_t n = 0; n < d_levels.size(); ++n)
            d_levels[n] = std::max<float>(d_levels[n],
                                          std::sqrt(std::norm(cells[(first + n) % size] / *peak)));
        for (size_t k = 0; k < size; ++k)
            delayed[k] *= step[k];
    }
}

// A real pulse's edges aren't band-limited, which moves the sidelobes' ripple about. Nulls are
// filled from further out, so that the main lobe stays as narrow as it is.
void range_envelope::fill_nulls()
{
    constexpr int width = 3;
    for (const int side : {-1, 1})
        for (int cell = 1; cell <= d_half; ++cell)
            for (int beyond = cell + 1; beyond <= std::min(cell + width, d_half); ++beyond)
                d_levels[d_half + side * cell] =
                    std::max(d_levels[d_half + side * cell], d_levels[d_half + side * beyond]);
}

} // namespace gr::gpuradar::plots
