// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <type_traits>

//! For the functions and lambdas under with_vectors() and with_wide_loops(). What isn't inlined
//! there is compiled for the oldest CPU.
#define GPURADAR_INLINE __attribute__((always_inline))

// The choice of vector instructions at run time, so that one build suits every x86-64 CPU.
namespace gr::gpuradar::engine::cpu {

//! The floats in this CPU's widest vector: 4, 8 or 16.
inline int vector_width()
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? 16 : 8;
#endif
    return 4;
}

#ifdef __x86_64__
template <typename Body>
__attribute__((target("avx512f,fma"), flatten)) void on_avx512(Body& body)
{
    body(std::integral_constant<int, 16>{});
}

template <typename Body>
__attribute__((target("avx2,fma"), flatten)) void on_avx2_and_fma(Body& body)
{
    body(std::integral_constant<int, 8>{});
}

template <typename Body>
__attribute__((target("avx2"), flatten)) void on_avx2(Body& body)
{
    body();
}
#endif

//! Calls body(width), with the width as a constant, compiled for vectors of so many floats.
//! Products and sums may be fused, so the body must compute with whole vectors only: a scalar loop
//! over a row's last cells could round them differently.
template <typename Body>
void with_vectors([[maybe_unused]] int width, Body body)
{
#ifdef __x86_64__
    if (width == 16)
        return on_avx512(body);
    if (width == 8)
        return on_avx2_and_fma(body);
#endif
    body(std::integral_constant<int, 4>{});
}

//! Calls body(), whose plain loops the compiler vectorises more widely if the CPU allows. That
//! fuses nothing, so it changes no result.
template <typename Body>
void with_wide_loops(Body body)
{
#ifdef __x86_64__
    if (vector_width() >= 8)
        return on_avx2(body);
#endif
    body();
}

} // namespace gr::gpuradar::engine::cpu
