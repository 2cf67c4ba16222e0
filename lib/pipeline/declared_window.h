// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/checks.h"

#include <gnuradio/gpuradar/layout.h>

#include <algorithm>

// A user's stage declares a window in the layout of its pulses. The transform behind it applies
// only its own weights, but its output's layout must have both.
namespace gr::gpuradar {

inline layout without_windows(layout pulses)
{
    pulses.doppler.window.clear();
    if (pulses.kind == stream_kind::pulses)
        pulses.range.fft_window.clear();
    return pulses;
}

//! \p profiles, which a range FFT has made of \p input, with any window that \p input declares.
inline layout with_sweep_window(layout profiles, const layout& input)
{
    for (size_t n = 0; n < input.range.fft_window.size(); ++n)
        profiles.range.fft_window.at(n) *= input.range.fft_window[n];
    profiles.doppler.window = input.doppler.window;
    return profiles;
}

//! The FIR bank that gives the same bins as \p filters' window and FFT.
inline complex_taps as_bank(const doppler_filters& filters)
{
    complex_taps bank;
    for (int bin = -(filters.bins / 2); bin < filters.bins - filters.bins / 2; ++bin)
        for (size_t n = 0; n < filters.window.size(); ++n)
            bank.push_back(
                filters.window[n] *
                std::polar(1.0, -2 * M_PI * bin * static_cast<double>(n) / filters.bins));
    return bank;
}

//! \p map, which \p canceller and a transform have made of \p input, with any window that \p input
//! declares. A window ahead of a canceller is no window behind it, so the three are then a bank.
inline layout with_pulse_window(layout map, const layout& input, const real_taps& canceller)
{
    const real_taps& declared = input.doppler.window;
    doppler_filters& filters = map.doppler;
    if (declared.empty() || (filters.window.empty() && filters.bank.empty()))
        return map;
    filters.mtd_canceller.clear(); // the fused kernel would apply the declared window again
    const auto is_set = [](double tap) { return tap != 0; };
    if (filters.bank.empty() && std::count_if(canceller.begin(), canceller.end(), is_set) == 1) {
        const auto delay = std::find_if(canceller.begin(), canceller.end(), is_set);
        for (size_t n = 0; n < filters.window.size(); ++n)
            filters.window[n] *= declared.at(n + (delay - canceller.begin()));
        return map;
    }
    require(map.rows == filters.bins && filters.bins <= limits::fir_bank,
            "a pulse_window ahead of a canceller needs a map of every bin once, and at most {}; "
            "put an mti block ahead of the stage that declares it",
            limits::fir_bank);
    const complex_taps bank = filters.bank.empty() ? as_bank(filters) : filters.bank;
    const size_t pulses = bank.size() / filters.bins;
    filters.bank.assign(filters.bins * declared.size(), 0.0);
    for (size_t i = 0; i < bank.size(); ++i)
        for (size_t tap = 0; tap < canceller.size(); ++tap)
            filters.bank[i / pulses * declared.size() + i % pulses + tap] +=
                bank[i] * canceller[tap] * declared.at(i % pulses + tap);
    filters.window.clear();
    filters.canceller = input.doppler.canceller;
    return map;
}

} // namespace gr::gpuradar
