// SPDX-License-Identifier: GPL-3.0-or-later
#include "dsp/partial_echoes.h"

#include <algorithm>

namespace gr::gpuradar::design {

partial_echoes::partial_echoes(const range_filters& filters)
    : d_filter(filters.filter), d_begin(filters.heard_begin),
      d_end(filters.heard_end), d_energies{0.0}
{
    for (const std::complex<double>& tap : d_filter)
        d_energies.push_back(d_energies.back() + std::norm(tap));
}

std::pair<int, int> partial_echoes::heard_taps(int cell) const
{
    const auto taps = static_cast<int>(d_filter.size());
    return {std::clamp(d_begin - cell, 0, taps), std::clamp(d_end - cell, 0, taps)};
}

double partial_echoes::overlap(int cell) const
{
    const auto [first, end] = heard_taps(cell);
    return among(cell, cell) ? (end - first) / static_cast<double>(d_filter.size()) : 1.0;
}

bool partial_echoes::among(int first, int last) const
{
    return d_end > d_begin && (first < d_begin || last + static_cast<int>(d_filter.size()) > d_end);
}

double partial_echoes::gain(int cell) const
{
    if (!among(cell, cell))
        return 1.0;
    const auto [first, end] = heard_taps(cell);
    const double share = (d_energies[end] - d_energies[first]) / d_energies.back();
    // More gain would bring up the rounding of strong echoes elsewhere in the row.
    return share > 1e-5 ? 1 / std::sqrt(share) : 0.0;
}

std::complex<double> partial_echoes::covariance(int one, int other)
{
    if (one < other)
        return std::conj(covariance(other, one));
    const int lag = one - other;
    const int products = static_cast<int>(d_filter.size()) - lag;
    if (products <= 0)
        return 0.0;
    constexpr size_t most_kept = size_t{1} << 23U;
    if (d_lag_sums.size() * d_filter.size() > most_kept)
        d_lag_sums.clear();
    complex_taps& sums = d_lag_sums.try_emplace(lag, 1).first->second;
    for (size_t m = sums.size() - 1; m < static_cast<size_t>(products); ++m)
        sums.push_back(sums.back() + std::conj(d_filter[m]) * d_filter[m + lag]);
    const auto [first, end] = heard_taps(one);
    return (sums[std::min(end, products)] - sums[std::min(first, products)]) * gain(one) *
           gain(other) / d_energies.back();
}

} // namespace gr::gpuradar::design
