// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "radio/radio_stream.h"

#include <array>

namespace gr::gpuradar {

//! Interpolates a stream that lies a fraction of a sample off its grid back onto it.
class regridder
{
public:
    //! Samples that the filter reaches to each side. Its error is under -50 dB over 90% of the
    //! band.
    static constexpr int reach = 16;

    regridder(radio_format format, int channels) : d_format(format), d_parts(channels) {}

    //! For a stream whose samples come \p fraction of a sample after the grid's, within ±½.
    void restart(double fraction);
    //! Samples by which the output trails the input. Twice as many outputs after a restart are
    //! void.
    int lag() const { return d_filters ? reach : 0; }
    void run(const gr_vector_const_void_star& from, size_t first, const gr_vector_void_star& to,
             size_t to_first, size_t count);

private:
    radio_format d_format;
    bool d_filters = false;
    std::array<float, 2 * reach + 1> d_taps{};
    std::vector<std::vector<float>> d_parts; //!< each channel's history, and room for a piece
};

} // namespace gr::gpuradar
