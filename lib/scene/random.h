// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/xoshiro.h"

#include <cstddef>

namespace gr::gpuradar::simulation {

//! xoshiro256++ and a ziggurat: the standard library's pair is several times slower, and its
//! numbers differ from one implementation to the next.
class random_stream
{
public:
    random_stream(uint64_t seed, uint64_t cpi, random_use use, uint64_t index)
        : d_words(xoshiro::seeded(seed, cpi, use, index))
    {
    }

    uint64_t word() { return d_words.next(); }
    //! In (0, 1].
    double uniform();
    //! Adds Gaussian noise of \p deviation to each of \p count values.
    void add_gaussian(float* values, size_t count, float deviation);

private:
    xoshiro d_words;
};

} // namespace gr::gpuradar::simulation
