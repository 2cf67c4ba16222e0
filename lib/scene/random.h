// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <complex>
#include <cstdint>

namespace gr::gpuradar::simulation {

//! What a stream of random numbers is for. Each has its own, so that adding a target or clutter
//! leaves the noise as it was.
enum class random_use : uint8_t { noise, fluctuation, clutter };

//! xoshiro256++ and a ziggurat: the standard library's pair is several times slower, and its
//! numbers differ from one implementation to the next.
class random_stream
{
public:
    random_stream(uint64_t seed, uint64_t cpi, random_use use, uint64_t index);

    //! In (0, 1].
    double uniform();
    //! Adds Gaussian noise of \p deviation to each of \p count values.
    void add_gaussian(float* values, size_t count, float deviation);

private:
    std::array<uint64_t, 4> d_state{};
};

} // namespace gr::gpuradar::simulation
