// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/cfar/main_lobe.h"

#include "dsp/fourier.h"

#include <algorithm>

namespace gr::gpuradar::design {

namespace {

//! A point target's cells, as a circle.
complex_taps response(const range_filters& filters)
{
    const size_t size = power_of_two_from(filters.replica.size() + filters.filter.size());
    complex_taps product = spectrum(filters.replica, size);
    const complex_taps filter = spectrum(filters.filter, size);
    for (size_t i = 0; i < size; ++i)
        product[i] *= std::conj(filter[i]);
    return inverse_spectrum(product);
}

} // namespace

int main_lobe_cells(const range_filters& filters)
{
    if (filters.replica.empty() || filters.filter.empty())
        return 0;
    const complex_taps cells = response(filters);
    const auto weaker = [](auto a, auto b) { return std::norm(a) < std::norm(b); };
    const size_t peak = std::max_element(cells.begin(), cells.end(), weaker) - cells.begin();
    const double floor = 0.01 * std::norm(cells[peak]) * (1 + 1e-9);
    size_t widest = 0;
    for (const size_t step : {size_t{1}, cells.size() - 1}) {
        const auto power = [&](size_t lag) {
            return std::norm(cells[(peak + lag * step) % cells.size()]);
        };
        size_t lag = 0;
        while (2 * (lag + 1) < cells.size() && power(lag + 1) > floor &&
               power(lag + 1) <= power(lag) * (1 + 1e-9))
            ++lag;
        widest = std::max(widest, lag);
    }
    return static_cast<int>(widest);
}

} // namespace gr::gpuradar::design
