// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/plots/partial_envelope.h"

#include "dsp/fourier.h"

#include <algorithm>

namespace gr::gpuradar::plots {

partial_envelope::partial_envelope(const layout& map, int reach)
    : d_echoes(map.range), d_heard_begin(map.range.heard_begin), d_heard_end(map.range.heard_end),
      d_cells(map.cells), d_reach(reach),
      d_lead(static_cast<int>(map.range.filter.size() - map.range.replica.size()) / 2)
{
    const size_t size = design::power_of_two_from(size_t{2} * reach + map.range.filter.size());
    d_replica = design::spectrum(map.range.replica, size);
    d_filter = design::spectrum(map.range.filter, size);
}

const std::vector<float>* partial_envelope::around(int cell)
{
    if (!d_echoes.among(std::max(cell - d_reach, 0), std::min(cell + d_reach, d_cells - 1)))
        return nullptr;
    const auto [known, is_new] = d_known.try_emplace(cell);
    if (is_new)
        known->second = levels_of(cell);
    return &known->second;
}

std::vector<float> partial_envelope::levels_of(int cell) const
{
    const auto size = static_cast<int>(d_replica.size());
    const int first = cell - d_reach; // where the arrays begin
    std::vector<float> levels(2 * d_reach + 1);
    // Noise moves the top of a wide peak further.
    const double spread = 0.5 / std::sqrt(std::max(d_echoes.overlap(cell), 0.1));
    for (const double late : {-spread, -spread / 2, 0.0, spread / 2, spread}) {
        complex_taps echo = d_replica;
        for (int k = 0; k < size; ++k)
            echo[k] *=
                design::phasor(-(2 * k < size ? k : k - size) * (d_reach + d_lead + late) / size);
        echo = design::inverse_spectrum(echo);
        for (int n = 0; n < size; ++n)
            if (first + n < d_heard_begin || first + n >= d_heard_end)
                echo[n] = 0.0;
        echo = design::spectrum(echo, size);
        for (int k = 0; k < size; ++k)
            echo[k] *= std::conj(d_filter[k]);
        echo = design::inverse_spectrum(echo);
        const auto amplitude = [&](int n) { return std::abs(echo[n]) * d_echoes.gain(first + n); };
        const double peak = amplitude(d_reach);
        for (int n = 0; peak > 0 && n <= 2 * d_reach; ++n)
            levels[n] = std::max(levels[n], static_cast<float>(std::min(amplitude(n) / peak, 1.0)));
    }
    // Doppler and a pulse's true edges move the nulls, so each is filled from further out.
    for (const int side : {-1, 1})
        for (int n = 1; n + 2 <= d_reach; ++n)
            levels[d_reach + side * n] =
                std::max({levels[d_reach + side * n], levels[d_reach + side * (n + 1)],
                          levels[d_reach + side * (n + 2)]});
    return levels;
}

} // namespace gr::gpuradar::plots
