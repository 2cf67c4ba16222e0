// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <cstdint>
#include <type_traits>

namespace gr::gpuradar::engine {

//! Integers are divided by 2^(bits−1); unsigned ones first lose (2^bits − 1)/2.
template <typename Scalar>
GPURADAR_HOST_DEVICE float full_scale(Scalar value)
{
    if constexpr (std::is_floating_point_v<Scalar>) {
        return static_cast<float>(value);
    } else {
        using exact = std::conditional_t<(sizeof value < 4), float, double>;
        constexpr auto half = static_cast<exact>(uint64_t{1} << (8 * sizeof value - 1));
        constexpr exact middle = std::is_signed_v<Scalar> ? 0 : half - exact{0.5};
        return static_cast<float>((static_cast<exact>(value) - middle) * (1 / half));
    }
}

} // namespace gr::gpuradar::engine
