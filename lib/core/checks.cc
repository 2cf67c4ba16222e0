// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/checks.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace gr::gpuradar {

double check_finite(std::string_view name, double value)
{
    require(std::isfinite(value), "{} is {}, but must be a finite number", name, value);
    return value;
}

double check_positive(std::string_view name, double value)
{
    require(std::isfinite(value) && value > 0.0, "{} is {}, but must be finite and above 0", name,
            value);
    return value;
}

size_t check_choice(std::string_view name, std::string_view value,
                    const std::vector<std::string_view>& choices)
{
    std::string lower(value);
    std::transform(lower.begin(), lower.end(), lower.begin(),
                   [](unsigned char letter) { return std::tolower(letter); });
    const auto found = std::find(choices.begin(), choices.end(), lower);
    require(found != choices.end(), "{} is \"{}\", but must be one of: {}", name, value,
            fmt::join(choices, ", "));
    return found - choices.begin();
}

} // namespace gr::gpuradar
