// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/range_response.h"

#include "dsp/fourier.h"

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

using visitor = std::function<void(const range_response&)>;
constexpr int delays = range_response::delays;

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
    const size_t fine = power_of_two_from(16 * filters.ddc.size());
    const complex_taps response = spectrum({filters.ddc.begin(), filters.ddc.end()}, fine);
    for (size_t k = 0; k < size; ++k) {
        const double point = std::abs(signed_fraction(k, size)) / filters.decimation * fine;
        const auto below = static_cast<size_t>(point);
        const double part = point - below;
        gains[k] = (1 - part) * std::abs(response[below]) + part * std::abs(response[below + 1]);
    }
    return gains;
}

// The spectrum of the compressed echo of a target whose Doppler is `shift` cycles a sample.
complex_taps compressed_spectrum(const range_filters& filters, double shift, size_t size)
{
    complex_taps echo = filters.replica.empty() ? filters.filter : filters.replica;
    for (size_t m = 0; m < echo.size(); ++m)
        echo[m] *= phasor(shift * m);
    complex_taps product = spectrum(echo, size);
    const complex_taps filter = spectrum(filters.filter, size);
    const real_taps ddc = ddc_gains(filters, size);
    for (size_t k = 0; k < size; ++k)
        product[k] *= std::conj(filter[k]) * ddc[k];
    return product;
}

range_response response_of(int doppler, int delay, complex_taps cells)
{
    const auto size = static_cast<int>(cells.size());
    const auto peak = static_cast<int>(
        std::max_element(cells.begin(), cells.end(),
                         [](auto one, auto other) { return std::norm(one) < std::norm(other); }) -
        cells.begin());
    return {doppler, delay, std::move(cells), 2 * peak < size ? peak : peak - size};
}

void visit_compressed(const layout& map, int room, const visitor& visit)
{
    const size_t size =
        power_of_two_from(size_t{2} * (echo_cells(map.range) + ddc_cells(map.range) + room) + 1);
    complex_taps step(size);
    for (size_t k = 0; k < size; ++k)
        step[k] = phasor(-signed_fraction(k, size) / delays);
    for (const int doppler : {-1, 0, 1}) {
        complex_taps delayed =
            compressed_spectrum(map.range, doppler * map.prf / 2 / map.sample_rate, size);
        for (int delay = 0; delay < delays; ++delay) {
            visit(response_of(doppler, delay, inverse_spectrum(delayed)));
            for (size_t k = 0; k < size; ++k)
                delayed[k] *= step[k];
        }
    }
}

// Visits a range FFT's response at each delay. Doppler only shifts a beat, so it is left at 0.
void visit_beats(const real_taps& window, const visitor& visit)
{
    const size_t length = window.size();
    const size_t size = power_of_two_from(delays * length);
    const complex_taps response = spectrum({window.begin(), window.end()}, size);
    for (int delay = 0; delay < delays; ++delay) {
        complex_taps cells(length);
        for (size_t cell = 0; cell < length; ++cell) {
            const double away = std::abs(std::remainder(cell - 1.0 * delay / delays, length));
            cells[cell] = response[std::llround(away * size / length) % size];
        }
        visit(response_of(0, delay, std::move(cells)));
    }
}

} // namespace

std::vector<range_filters> turns_of(const range_filters& filters)
{
    std::vector<range_filters> turns(1 + filters.later_filters.size(), filters);
    for (size_t turn = 0; turn < turns.size(); ++turn) {
        turns[turn].later_replicas = turns[turn].later_filters = {};
        if (turn > 0) {
            turns[turn].replica = filters.later_replicas[turn - 1];
            turns[turn].filter = filters.later_filters[turn - 1];
        }
    }
    return turns;
}

// The whole length, not half: a plain pulse's peak can be anywhere along a longer filter.
int echo_cells(const range_filters& filters)
{
    return static_cast<int>(std::max(filters.filter.size(), filters.replica.size()));
}

int ddc_cells(const range_filters& filters)
{
    return static_cast<int>(filters.ddc.size() / filters.decimation / 2);
}

// An approaching target's Doppler lowers an up-sweep's beat. A triangle's halves move it both ways.
double beat_coupling(const layout& map)
{
    const double sign = map.range.triangle ? 0 : map.range.down_sweep ? 1 : -1;
    return sign * static_cast<double>(map.range.fft_window.size()) / map.sample_rate;
}

void for_each_range_response(const layout& map, int room, const visitor& visit)
{
    if (!map.range.fft_window.empty())
        visit_beats(map.range.fft_window, visit);
    else if (!map.range.filter.empty())
        visit_compressed(map, room, visit);
}

} // namespace gr::gpuradar::design
