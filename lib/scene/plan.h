// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/tables.h"

#include <array>

/*
 * What is in each receive window, as a few numbers for each echo. The host works out all of the
 * physics into these, and an engine only adds them up. Fields that name a table are places in it.
 */
namespace gr::gpuradar::simulation {

//! A pulse at several points a sample, from which echoes at any delay are interpolated.
struct pulse_shape {
    engine::complex_floats points;
    int phases = 0; //!< points in a sample
};

//! A tone over some of a window's samples, times the pulse's shape if it is \c shaped.
struct echo {
    int first;
    int count;
    double cycles; //!< the phase at its first sample
    double step;   //!< cycles a sample
    float norm;    //!< divides a tone that isn't shaped
    bool shaped;
    size_t point;                 //!< the first of the shape's four points around its first sample
    std::array<float, 4> weights; //!< of those points
    size_t gains;                 //!< in factors: one for each channel
};

//! A weighted sum of range profiles, times a factor.
struct mixture {
    int count;
    size_t first;   //!< in profiles: the window's first sample, in channel 0's first profile
    size_t weights; //!< one for each profile
    size_t turn;    //!< in factors
};

struct window_plan {
    size_t first_echo, end_echo;
    size_t first_mixture, end_mixture;
    size_t turn; //!< in factors: the oscillator as the window opens
};

//! Samples of a window that are zero, noise and all.
struct silence {
    size_t window; //!< in windows
    int first;
    int count;
};

//! The samples in a profile: one more at each end than a window has, for windows that jitter.
constexpr size_t profile_length(int cells) { return cells + size_t{2}; }

//! The plans of consecutive windows.
struct scene_plan {
    std::vector<window_plan> windows;
    std::vector<echo> echoes;
    std::vector<mixture> mixtures;
    std::vector<silence> silences;
    engine::complex_floats factors;
    std::vector<float> weights;
    //! Sets of [channel][profile][sample], each of which lasts to the end of its CPI.
    engine::complex_floats profiles;

    //! Returns the place of the first.
    template <typename Factors>
    size_t add_factors(const Factors& values)
    {
        const size_t first = factors.size();
        for (const std::complex<float> value : values)
            factors.push_back(value);
        return first;
    }

    size_t add_factor(std::complex<double> value)
    {
        factors.emplace_back(value);
        return factors.size() - 1;
    }

    //! Adds to the window a set of one profile for each channel, as it is. \p first is as a
    //! mixture's.
    void add_profile(size_t first)
    {
        mixtures.push_back({1, first, weights.size(), add_factor(1.0)});
        weights.push_back(1.0F);
    }

    //! Keeps the profiles, for the rest of their CPI.
    void clear_windows()
    {
        windows.clear();
        echoes.clear();
        mixtures.clear();
        silences.clear();
        factors.clear();
        weights.clear();
    }
};

//! Plans a CPI: begin(), and then add_window() for each of its rows.
class planner
{
public:
    virtual ~planner() = default;
    virtual void begin(uint64_t cpi, scene_plan& plan) = 0;
    virtual void add_window(scene_plan& plan) = 0;
};

} // namespace gr::gpuradar::simulation
