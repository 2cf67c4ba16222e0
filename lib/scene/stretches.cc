// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/stretches.h"

namespace gr::gpuradar::simulation {

namespace {

jump one_word_further(const jump& by)
{
    // xoshiro256's characteristic polynomial, without its x²⁵⁶.
    constexpr jump polynomial{0x9d116f2bb0f0f001, 0x0280002bcefd1a5e, 0x04b4edcf26259f85,
                              0x0003c03c3f3ecb19};
    const uint64_t overflow = 0 - (by.back() >> 63U);
    jump further{};
    for (size_t n = 0; n < by.size(); ++n)
        further[n] = (by[n] << 1U | (n > 0 ? by[n - 1] >> 63U : 0)) ^ (polynomial[n] & overflow);
    return further;
}

} // namespace

std::vector<jump> stretch_jumps(size_t draws)
{
    std::vector<jump> jumps((draws + draws / 40) / stretch_words + 1);
    jump by{1};
    jumps[0] = by;
    for (size_t index = 1, word = 0; index < jumps.size(); ++index) {
        for (; word < index * stretch_words - run_up_words; ++word)
            by = one_word_further(by);
        jumps[index] = by;
    }
    return jumps;
}

} // namespace gr::gpuradar::simulation
