// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/layout.h>

#include <functional>

namespace gr::gpuradar::design {

//! What a row of the map holds of one point target.
struct range_response {
    static constexpr int delays = 8; //!< tried within a cell

    int doppler;        //!< −1, 0 or 1, in halves of the PRF
    int delay;          //!< in cells / delays, through a brick-wall filter
    complex_taps cells; //!< circular
    int peak;           //!< the strongest cell, signed

    std::complex<double> at(int64_t cell) const
    {
        const auto size = static_cast<int64_t>(cells.size());
        return cells[(cell % size + size) % size];
    }
    //! The power of the cell \p after the strongest, over that one's.
    double level(int64_t after) const { return std::norm(at(peak + after)) / std::norm(at(peak)); }
};

//! \p filters as each of the waveforms has them that pulses take in turn.
std::vector<range_filters> turns_of(const range_filters& filters);

//! No cell of a compressed echo is further than this from the strongest, the DDC's ringing apart.
int echo_cells(const range_filters& filters);

//! The cells by which the DDC lengthens an echo on each side.
int ddc_cells(const range_filters& filters);

//! The cells by which a hertz of Doppler makes an FMCW target seem farther; 0 if it isn't FMCW.
double beat_coupling(const layout& map);

//! Visits the responses of compression, or of a range FFT, with the delays of each Doppler in
//! order. Compression's have \p room empty cells beyond the echo. Without filters there are none.
void for_each_range_response(const layout& map, int room,
                             const std::function<void(const range_response&)>& visit);

} // namespace gr::gpuradar::design
