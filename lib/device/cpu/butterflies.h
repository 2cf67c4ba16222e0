// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cpu/vectors.h"

// Forward DFTs of 2, 4, 8 or an odd number of columns, in place and in order.
namespace gr::gpuradar::engine::cpu {

//! cos and sin of 2π · \p turn / \p radix, by their series so that they are constants.
constexpr std::pair<float, float> unit_root(int turn, int radix)
{
    const double angle = 2 * M_PI * (turn % radix) / radix;
    double parts[2] = {0.0, 0.0};
    double term = 1.0;
    for (int power = 0; power < 48; ++power) {
        parts[power % 2] += power % 4 < 2 ? term : -term;
        term *= angle / (power + 1);
    }
    return {static_cast<float>(parts[0]), static_cast<float>(parts[1])};
}

//! Works on the sums and differences of x[n] and x[−n], which halves the products.
template <int Radix, typename Column>
GPURADAR_INLINE inline void odd_butterfly(Column* x)
{
    constexpr int pairs = Radix / 2;
    const Column first = x[0];
    Column sums[pairs];
    Column differences[pairs];
    unrolled<pairs>([&](auto n) GPURADAR_INLINE {
        sums[n] = x[n + 1] + x[Radix - 1 - n];
        differences[n] = x[n + 1] - x[Radix - 1 - n];
        x[0] = x[0] + sums[n];
    });
    unrolled<pairs>([&](auto k) GPURADAR_INLINE {
        constexpr int bin = decltype(k)::value + 1;
        Column even = first;
        Column odd{};
        unrolled<pairs>([&](auto n) GPURADAR_INLINE {
            constexpr auto root = unit_root((decltype(n)::value + 1) * bin, Radix);
            even = even + sums[n] * root.first;
            odd = odd + differences[n] * root.second;
        });
        x[bin] = even + odd.times_minus_j();
        x[Radix - bin] = even - odd.times_minus_j();
    });
}

template <int Radix, typename Column>
GPURADAR_INLINE inline void butterfly(Column* x)
{
    if constexpr (Radix % 2 == 0) {
        constexpr int half = Radix / 2;
        Column even[half];
        Column odd[half];
        unrolled<half>([&](auto n) GPURADAR_INLINE {
            even[n] = x[2 * n];
            odd[n] = x[2 * n + 1];
        });
        butterfly<half>(even);
        butterfly<half>(odd);
        unrolled<half>([&](auto k) GPURADAR_INLINE {
            constexpr int eighths = decltype(k)::value * 8 / Radix;
            Column turned = odd[k];
            if constexpr (eighths % 2 == 1)
                turned = (turned + turned.times_minus_j()) * static_cast<float>(M_SQRT1_2);
            if constexpr (eighths >= 2)
                turned = turned.times_minus_j();
            x[k] = even[k] + turned;
            x[k + half] = even[k] - turned;
        });
    } else if constexpr (Radix > 1) {
        odd_butterfly<Radix>(x);
    }
}

} // namespace gr::gpuradar::engine::cpu
