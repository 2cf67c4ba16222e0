// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Argument checks. Each throws std::invalid_argument with the name, the value and what is allowed.
namespace gr::gpuradar {

template <typename... Args>
void require(bool condition, fmt::format_string<Args...> message, Args&&... args)
{
    if (!condition)
        throw std::invalid_argument(fmt::format(message, std::forward<Args>(args)...));
}

//! Returns \p value if it is from \p least to \p most, which NaN isn't.
template <typename T, typename Least, typename Most>
T check_range(std::string_view name, T value, Least least, Most most)
{
    const auto wide = static_cast<long double>(value);
    require(wide >= least && wide <= most, "{} is {}, but must be from {} to {}", name, value,
            least, most);
    return value;
}

double check_finite(std::string_view name, double value);
double check_positive(std::string_view name, double value);

//! Checks that there are taps, that all are finite, and that not all are zero.
template <typename T>
const std::vector<T>& check_taps(std::string_view name, const std::vector<T>& taps)
{
    double energy = 0.0;
    for (const T& tap : taps)
        energy += std::norm(tap);
    require(energy > 0.0 && std::isfinite(energy),
            "{} has {} values with an energy of {}, but they must be finite and not all zero", name,
            taps.size(), energy);
    return taps;
}

//! The index of \p value among the lower-case \p choices, whatever its letter case.
size_t check_choice(std::string_view name, std::string_view value,
                    const std::vector<std::string_view>& choices);

} // namespace gr::gpuradar
