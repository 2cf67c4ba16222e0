// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scene/xoshiro.h"
#include "scene/ziggurat.h"

#include <vector>

/*
 * Cuts one stream of Gaussian values into stretches that threads can draw side by side.
 *
 * A stretch has the draws that begin within its words. A thread can jump to any word, but can't
 * tell whether a draw begins there, since some take several. So it starts a little early: two
 * readings of the same words fall into step almost at once, and stay so.
 */
namespace gr::gpuradar::simulation {

inline constexpr int stretch_words = 128;
//! Readings stay apart longest in the tail's loop, which takes two more words 6% of the time. After
//! this many, the chance that they still are is under 1e-20.
inline constexpr int run_up_words = 32;

//! A jump of n words: xⁿ modulo the generator's characteristic polynomial, lowest bit first.
using jump = std::array<uint64_t, 4>;

//! The jump to the run-up of each stretch, for as many as \p draws are likely to need. The first
//! has no run-up.
std::vector<jump> stretch_jumps(size_t draws);

GPURADAR_HOST_DEVICE inline xoshiro jumped(xoshiro words, const jump& by)
{
    xoshiro sum{};
    for (uint64_t terms : by)
        for (int bit = 0; bit < 64; ++bit, terms >>= 1U) {
            const uint64_t mask = 0 - (terms & 1U);
            for (size_t n = 0; n < sum.state.size(); ++n)
                sum.state[n] ^= words.state[n] & mask;
            words.next();
        }
    return sum;
}

struct stretch {
    xoshiro words; //!< at its first draw
    int draws;
};

//! Stretch \p index of the stream that starts at \p origin.
GPURADAR_HOST_DEVICE inline stretch find_stretch(const xoshiro& origin, const jump* jumps,
                                                 size_t index, const ziggurat& gaussian)
{
    struct counted {
        xoshiro words;
        int place;

        GPURADAR_HOST_DEVICE uint64_t next()
        {
            ++place;
            return words.next();
        }
    };
    counted reader{jumped(origin, jumps[index]), index == 0 ? 0 : -run_up_words};
    while (reader.place < 0)
        gaussian.draw(reader);
    stretch found{reader.words, 0};
    for (; reader.place < stretch_words; ++found.draws)
        gaussian.draw(reader);
    return found;
}

} // namespace gr::gpuradar::simulation
