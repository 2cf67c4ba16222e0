// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/random.h"

#include "scene/ziggurat.h"

namespace gr::gpuradar::simulation {

double random_stream::uniform() { return uniform_from(d_words); }

void random_stream::add_gaussian(float* values, size_t count, float deviation)
{
    static const ziggurat gaussian;
    xoshiro words = d_words; // a copy stays in registers
    for (size_t n = 0; n < count; ++n)
        values[n] += deviation * gaussian.draw(words);
    d_words = words;
}

} // namespace gr::gpuradar::simulation
