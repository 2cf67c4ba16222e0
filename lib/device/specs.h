// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detect/cfar_multipliers.h"
#include "stages/clutter_map/cell.h"
#include "stages/ddc/oscillator.h"
#include "stages/framer/sample_format.h"

#include <gnuradio/gpuradar/layout.h>

// What each engine is asked to compute. Blocks have checked every value.
namespace gr::gpuradar::engine {

//! Stored samples to the layout's type, times a gain for each channel.
struct convert_spec {
    layout output;
    sample_format format;
    size_t sample_stride; //!< bytes from one of a channel's samples to the next
    complex_taps gains;   //!< one for each channel

    bool keeps_integers() const
    {
        return output.type == sample_type::int16 || output.type == sample_type::complex_int16;
    }
};

//! Mix, low-pass and decimate: output k is centred on input lead + k · decimation.
struct ddc_spec {
    layout input;
    int output_cells;
    int lead;
    int decimation;
    real_taps taps; //!< of odd length, with the gain that is wanted
    oscillator mixer;
};

//! Beam b is Σ conj(weights[b][n])·x[n].
struct beam_spec {
    layout input;
    std::vector<complex_taps> weights;
};

//! y[k] = Σ x[k+m]·conj(filter[m]).
struct compression_spec {
    layout input;
    complex_taps filter;
    int output_cells;
    bool allow_fused;
    int max_cpis;
};

//! y[k] = conj(FFT(window·x))[k], or [−k] if mirrored.
struct range_fft_spec {
    layout input;
    real_taps window;
    int output_cells;
    bool mirrored;
    int max_cpis;
};

//! z[n] = Σ taps[i]·x[n+i], down the rows of a CPI.
struct mti_spec {
    layout input;
    real_taps taps;
};

//! Canceller, window and FFT. The output's layout has the bins, the rows kept and the type.
struct mtd_spec {
    layout input;
    layout output;
    real_taps canceller;
    bool allow_fused;
    int max_cpis;
};

//! Output row r is Σ matrix[r][n]·x[n].
struct bank_spec {
    layout input;
    layout output;
    complex_taps matrix;
};

//! A map to the greatest power in each of its tiles.
struct shrink_spec {
    layout input;
    int tile_rows;
    int tile_cells;
};

struct cfar_spec {
    layout input;
    design::cfar_window window;
    design::cfar_multipliers multipliers;
    int capacity;
    int max_cpis;
};

struct clutter_map_spec {
    layout input;
    int first_row; //!< of the rows searched
    int rows;
    int positions;
    clutter_rule rule;
    std::vector<float> multipliers;
    int capacity;
    int max_cpis;

    size_t cells_per_position() const { return size_t{1} * input.searched * rows * input.cells; }
    size_t open_scans() const
    {
        return cells_per_position() * (rule.open_plane(positions - 1) + 1);
    }
};

} // namespace gr::gpuradar::engine
