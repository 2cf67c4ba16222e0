// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/hit_list.cuh"

// What the fused kernel and the host agree on. NVRTC compiles it too, so it includes no system
// header.
namespace gr::gpuradar::engine::cuda {

enum class fused_kind { ca, go, so, os }; //!< as design::cfar_kind

constexpr int fused_step = 16; //!< range cells
constexpr int fused_taps = 8;  //!< the most in a canceller

//! The cells before its own that a block needs, in whole steps.
__host__ __device__ constexpr int fused_lead(int range_reach)
{
    return (2 * range_reach + fused_step - 1) / fused_step * fused_step;
}

//! The floats in one plane of a step's powers.
__host__ __device__ constexpr int fused_plane(int bins) { return 4 * bins + 8; }

//! The FFT's exchange, and then the planes.
__host__ __device__ constexpr size_t fused_shared_bytes(int bins)
{
    return sizeof(float2) * bins * fused_step + sizeof(float4) * fused_plane(bins);
}

//! All that is compiled in. The profiles' pitch is in samples, and the map's in floats.
template <int Bins, int Pulses, int Taps, bool Complex, int ProfilePitch, int MapPitch, int Kind,
          int TrainRange, int GuardRange, int TrainDoppler, int GuardDoppler>
struct fused_sizes {
    static constexpr int bins = Bins;
    static constexpr int pulses = Pulses; //!< after the canceller
    static constexpr int taps = Taps;
    static constexpr bool is_complex = Complex;
    static constexpr int profile_pitch = ProfilePitch;
    static constexpr int map_pitch = MapPitch;
    static constexpr auto kind = static_cast<fused_kind>(Kind);
    static constexpr int train_range = TrainRange;
    static constexpr int guard_range = GuardRange;
    static constexpr int train_doppler = TrainDoppler;
    static constexpr int guard_doppler = GuardDoppler;
    static constexpr int reach = TrainRange + GuardRange;
};

struct fused_job {
    const float2* profiles;
    float* maps;
    long long profile_channels, map_channels; //!< elements from one channel to the next
    hit_list hits;
    float canceller[fused_taps];
    const float* window;
    const float2* twiddles;
    const float* inverse_gains;
    //! By the window's shape, then by row. For means: what turns the nearer and the farther sum
    //! into a threshold. For OS: the inverse of the multiplier, and the rank.
    const float2* scales;
    int clippings;
    int cells, own_begin, own_end;
    int span; //!< the cells that a block has, in whole steps
};

} // namespace gr::gpuradar::engine::cuda
