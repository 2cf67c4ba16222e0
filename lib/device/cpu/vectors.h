// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cpu/simd.h"

#include <complex>
#include <cstring>
#include <utility>

// Vectors of floats and of complex numbers, for use under with_vectors(). Bare vectors are passed
// by reference, because how they are passed by value depends on the instruction set.
namespace gr::gpuradar::engine::cpu {

template <int Width>
struct vector_type {
    typedef float floats __attribute__((vector_size(4 * Width)));
    typedef int indices __attribute__((vector_size(4 * Width)));
    typedef float in_memory __attribute__((vector_size(4 * Width), aligned(4), may_alias));
};

template <int Width>
using floats = typename vector_type<Width>::floats;

//! Reads a vector. If there are only \p count floats, the rest are zeros.
template <int Width>
GPURADAR_INLINE inline void load(floats<Width>& to, const float* from, int count = Width)
{
    float padded[Width];
    if (__builtin_expect(count < Width, 0)) {
        for (int i = 0; i < Width; ++i)
            padded[i] = i < count ? from[i] : 0.0F;
        from = padded;
    }
    to = *reinterpret_cast<const typename vector_type<Width>::in_memory*>(from);
}

//! Writes a vector, or only its first \p count floats.
template <int Width>
GPURADAR_INLINE inline void store(float* to, const floats<Width>& from, int count = Width)
{
    float whole[Width];
    const bool in_part = __builtin_expect(count < Width, 0);
    *reinterpret_cast<typename vector_type<Width>::in_memory*>(in_part ? whole : to) = from;
    if (in_part)
        for (int i = 0; i < Width; ++i)
            if (i < count)
                to[i] = whole[i];
}

template <typename Body, int... Index>
GPURADAR_INLINE inline void unrolled(Body& body, std::integer_sequence<int, Index...> /*indices*/)
{
    (body(std::integral_constant<int, Index>{}), ...);
}

//! Calls body(i) for each constant i under \p Count, so that arrays of vectors stay in registers.
template <int Count, typename Body>
GPURADAR_INLINE inline void unrolled(Body body)
{
    unrolled(body, std::make_integer_sequence<int, Count>{});
}

// Ways to shuffle a pair of vectors. from() says which of the pair's floats goes to a place.

struct unzip {
    static constexpr int from(int width, int place) { return place % width * 2 + place / width; }
};

struct zip {
    static constexpr int from(int width, int place) { return place / 2 + place % 2 * width; }
};

//! Zips within each four floats, which takes one instruction at any width.
struct zip_fours {
    static constexpr int from(int width, int place)
    {
        return place % width / 4 * 4 + place / width * 2 + place % 4 / 2 + place % 2 * width;
    }
};

//! Swaps the first vector's odd runs of \p Run floats with the second's even ones.
template <int Run>
struct swap_runs {
    static constexpr int from(int width, int place)
    {
        return place % width / (2 * Run) * 2 * Run + place / width * Run + place % Run +
               place / Run % 2 * width;
    }
};

template <int Width, typename Way, int... Place>
GPURADAR_INLINE inline void shuffle(floats<Width>& a, floats<Width>& b,
                                    std::integer_sequence<int, Place...> /*places*/)
{
    const floats<Width> first = a;
#ifdef __clang__
    a = __builtin_shufflevector(first, b, Way::from(Width, Place)...);
    b = __builtin_shufflevector(first, b, Way::from(Width, Width + Place)...);
#else
    using indices = typename vector_type<Width>::indices;
    constexpr indices low{Way::from(Width, Place)...};
    constexpr indices high{Way::from(Width, Width + Place)...};
    a = __builtin_shuffle(first, b, low);
    b = __builtin_shuffle(first, b, high);
#endif
}

template <int Width, typename Way>
GPURADAR_INLINE inline void shuffle(floats<Width>& a, floats<Width>& b)
{
    shuffle<Width, Way>(a, b, std::make_integer_sequence<int, Width>{});
}

//! Shuffles each pair of a square's rows that are \p Apart.
template <int Width, typename Way, int Apart>
GPURADAR_INLINE inline void shuffle_rows(floats<Width>* rows)
{
    if constexpr (Apart < Width)
        unrolled<Width / 2>([&](auto pair) GPURADAR_INLINE {
            const int row = pair / Apart * 2 * Apart + pair % Apart;
            shuffle<Width, Way>(rows[row], rows[row + Apart]);
        });
}

//! Transposes a square of \p Width vectors.
template <int Width>
GPURADAR_INLINE inline void transpose(floats<Width>* rows)
{
    shuffle_rows<Width, zip_fours, 2>(rows);
    shuffle_rows<Width, zip_fours, 1>(rows);
    shuffle_rows<Width, swap_runs<4>, 4>(rows);
    shuffle_rows<Width, swap_runs<8>, 8>(rows);
}

//! A complex number of each of \p Width sequences. In memory the real parts come first.
template <int Width>
struct column {
    floats<Width> real, imag;

    GPURADAR_INLINE static column at(const float* from)
    {
        column loaded;
        load<Width>(loaded.real, from);
        load<Width>(loaded.imag, from + Width);
        return loaded;
    }

    GPURADAR_INLINE void put(float* to) const
    {
        store<Width>(to, real);
        store<Width>(to + Width, imag);
    }

    GPURADAR_INLINE column swapped() const { return {imag, real}; }
    GPURADAR_INLINE column times_minus_j() const { return {imag, -real}; }
    GPURADAR_INLINE column operator+(const column& b) const
    {
        return {real + b.real, imag + b.imag};
    }
    GPURADAR_INLINE column operator-(const column& b) const
    {
        return {real - b.real, imag - b.imag};
    }
    GPURADAR_INLINE column operator*(float b) const { return {real * b, imag * b}; }

    GPURADAR_INLINE column operator*(const std::complex<float>& b) const
    {
        return {real * b.real() - imag * b.imag(), real * b.imag() + imag * b.real()};
    }
};

} // namespace gr::gpuradar::engine::cpu
