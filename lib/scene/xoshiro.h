// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/host_device.h"

#include <array>
#include <cstdint>

namespace gr::gpuradar::simulation {

//! What a stream of random numbers is for. Each has its own, so that adding a target or clutter
//! leaves the noise as it was.
enum class random_use : uint8_t {
    noise,
    fluctuation,
    clutter,
    texture,
    rotors,
    jammer,
    interferer
};

//! A stream of random words, by xoshiro256++.
struct xoshiro {
    std::array<uint64_t, 4> state;

    GPURADAR_HOST_DEVICE static xoshiro seeded(uint64_t seed, uint64_t cpi, random_use use,
                                               uint64_t index)
    {
        uint64_t key = scrambled(scrambled(seed) ^ cpi);
        key = scrambled(scrambled(key ^ static_cast<uint64_t>(use)) ^ index);
        xoshiro made{};
        for (uint64_t& word : made.state)
            word = key = scrambled(key);
        return made;
    }

    GPURADAR_HOST_DEVICE uint64_t next()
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

private:
    GPURADAR_HOST_DEVICE static uint64_t scrambled(uint64_t value) // SplitMix64
    {
        value += 0x9e3779b97f4a7c15;
        value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
        value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
        return value ^ (value >> 31U);
    }

    GPURADAR_HOST_DEVICE static uint64_t rotated(uint64_t value, unsigned by)
    {
        return (value << by) | (value >> (64 - by));
    }
};

} // namespace gr::gpuradar::simulation
