// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <array>
#include <cmath>
#include <cstdint>

namespace gr::gpuradar::simulation {

//! A value in (0, 1], from the next() of \p words.
template <typename Words>
GPURADAR_HOST_DEVICE double uniform_from(Words& words)
{
    return static_cast<double>((words.next() >> 11U) + 1) * 0x1p-53;
}

//! Turns random words into Gaussian values, by layers of equal area under exp(−x²/2). Layer 0 is
//! the widest, and stands for the tail too.
class ziggurat
{
public:
    ziggurat()
    {
        const double area = tail_start * density(tail_start) +
                            std::sqrt(M_PI / 2) * std::erfc(tail_start / M_SQRT2);
        double edge = tail_start;
        d_edge[0] = static_cast<float>(area / density(edge));
        for (size_t layer = 1; layer < layers; ++layer) {
            d_edge[layer] = static_cast<float>(edge);
            d_floor[layer] = density(edge);
            edge = std::sqrt(std::abs(2 * std::log(area / edge + d_floor[layer])));
        }
        d_floor[layers] = 1.0;
    }

    //! One value, which takes 1.022 words on average.
    template <typename Words>
    GPURADAR_HOST_DEVICE float draw(Words& words) const
    {
        const uint64_t bits = words.next();
        float value = 0.0F;
        if (!inside(bits, value)) {
            Words copy = words; // the address of `words` is never taken, so it stays in registers
            value = settle(bits, copy);
            words = copy;
        }
        return value;
    }

private:
    static constexpr size_t layers = 256;
    static constexpr double tail_start = 3.6541528853610088;

    // Whether `bits` give a `value` that lies wholly under the curve, as 98.5% do.
    GPURADAR_HOST_DEVICE bool inside(uint64_t bits, float& value) const
    {
        const size_t layer = bits % layers;
        value = static_cast<float>(static_cast<int32_t>(bits >> 32U)) * 0x1p-31F * d_edge[layer];
        return std::abs(value) < d_edge[layer + 1];
    }

    // Finishes a draw whose `bits` weren't inside.
    template <typename Words>
    GPURADAR_HOST_DEVICE float settle(uint64_t bits, Words& words) const
    {
        float value = 0.0F;
        for (; !inside(bits, value); bits = words.next()) {
            const size_t layer = bits % layers;
            if (layer == 0)
                return std::copysign(tail(words), value);
            const double height = (d_floor[layer + 1] - d_floor[layer]) * uniform_from(words);
            if (d_floor[layer] + height < density(value))
                break;
        }
        return value;
    }

    GPURADAR_HOST_DEVICE static double density(double x) { return std::exp(-x * x / 2); }

    template <typename Words>
    GPURADAR_HOST_DEVICE static float tail(Words& words)
    {
        for (;;) {
            const double beyond = -std::log(uniform_from(words)) / tail_start;
            if (-2 * std::log(uniform_from(words)) > beyond * beyond)
                return static_cast<float>(tail_start + beyond);
        }
    }

    std::array<float, layers + 1> d_edge{};
    std::array<double, layers + 1> d_floor{};
};

} // namespace gr::gpuradar::simulation
