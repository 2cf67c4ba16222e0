// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

namespace gr::gpuradar::io {

//! Appends what printf's "%.*f" gives, for up to 9 \p decimals. It is several times as fast as a
//! general formatter, which can't keep up with a GPU's detections.
inline void append_decimal(std::string& text, double value, int decimals)
{
    static constexpr std::array scales{1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const double scaled = std::abs(value) * scales.at(decimals);
    const bool small = scaled < 0x1p52;
    auto units = static_cast<uint64_t>(small ? scaled : 0.0);
    const double rest = scaled - static_cast<double>(units);
    // The product's rounding can take it to a half, but not past one.
    if (!small || rest == 0.5) {
        fmt::format_to(std::back_inserter(text), "{:.{}f}", value, decimals);
        return;
    }
    units += rest > 0.5 ? 1 : 0;
    std::array<char, 24> digits;
    size_t first = digits.size();
    for (int place = -decimals; place <= 0 || units > 0; ++place, units /= 10) {
        if (place == 0 && decimals > 0)
            digits[--first] = '.';
        digits[--first] = static_cast<char>('0' + units % 10);
    }
    if (std::signbit(value))
        digits[--first] = '-';
    text.append(&digits[first], digits.size() - first);
}

} // namespace gr::gpuradar::io
