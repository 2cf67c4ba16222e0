// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene/random.h"

#include <cmath>

namespace gr::gpuradar::simulation {

namespace {

using generator_state = std::array<uint64_t, 4>;

uint64_t scrambled(uint64_t value) // SplitMix64
{
    value += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
    return value ^ (value >> 31U);
}

uint64_t rotated(uint64_t value, unsigned by) { return (value << by) | (value >> (64 - by)); }

inline uint64_t next_bits(generator_state& state)
{
    const uint64_t bits = rotated(state[0] + state[3], 23) + state[0];
    const uint64_t shifted = state[1] << 17U;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotated(state[3], 45);
    return bits;
}

// Layers of equal area under exp(−x²/2). Layer 0 is the widest, and stands for the tail too.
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

    //! Whether \p bits give a \p value that lies wholly under the curve, as 98.5% do.
    bool inside(uint64_t bits, float& value) const
    {
        const size_t layer = bits % layers;
        value = static_cast<float>(static_cast<int32_t>(bits >> 32U)) * 0x1p-31F * d_edge[layer];
        return std::abs(value) < d_edge[layer + 1];
    }

    //! Finishes a draw whose \p bits weren't inside.
    float settle(uint64_t bits, generator_state& state) const
    {
        float value = 0.0F;
        for (; !inside(bits, value); bits = next_bits(state)) {
            const size_t layer = bits % layers;
            if (layer == 0)
                return std::copysign(tail(state), value);
            const double height = (d_floor[layer + 1] - d_floor[layer]) * uniform(state);
            if (d_floor[layer] + height < density(value))
                break;
        }
        return value;
    }

    static double uniform(generator_state& state)
    {
        return static_cast<double>((next_bits(state) >> 11U) + 1) * 0x1p-53;
    }

private:
    static constexpr size_t layers = 256;
    static constexpr double tail_start = 3.6541528853610088;

    static double density(double x) { return std::exp(-x * x / 2); }

    static float tail(generator_state& state)
    {
        for (;;) {
            const double beyond = -std::log(uniform(state)) / tail_start;
            if (-2 * std::log(uniform(state)) > beyond * beyond)
                return static_cast<float>(tail_start + beyond);
        }
    }

    std::array<float, layers + 1> d_edge{};
    std::array<double, layers + 1> d_floor{};
};

} // namespace

random_stream::random_stream(uint64_t seed, uint64_t cpi, random_use use, uint64_t index)
{
    uint64_t key = scrambled(seed);
    for (const uint64_t part : {cpi, static_cast<uint64_t>(use), index})
        key = scrambled(key ^ part);
    for (uint64_t& word : d_state)
        word = key = scrambled(key);
}

double random_stream::uniform() { return ziggurat::uniform(d_state); }

void random_stream::add_gaussian(float* values, size_t count, float deviation)
{
    static const ziggurat gaussian;
    generator_state state = d_state; // its address is never taken, so it stays in registers
    for (size_t n = 0; n < count; ++n) {
        const uint64_t bits = next_bits(state);
        float value = 0.0F;
        if (!gaussian.inside(bits, value)) {
            d_state = state;
            value = gaussian.settle(bits, d_state);
            state = d_state;
        }
        values[n] += deviation * value;
    }
    d_state = state;
}

} // namespace gr::gpuradar::simulation
