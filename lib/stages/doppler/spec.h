// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"

#include <gnuradio/gpuradar/layout.h>

namespace gr::gpuradar::engine {

//! z[n] = Σ taps[i]·x[n+i], down the rows of a CPI.
struct mti_spec {
    layout input;
    real_taps taps;
};

//! z[n] = x[n] − Σ weights[i]·x[i], down the rows of a CPI.
struct mean_spec {
    layout input;
    real_taps weights;
};

//! Canceller, window and FFT. The output's layout has the bins, the rows kept and the type.
struct mtd_spec {
    layout input;
    layout output;
    real_taps canceller;
    bool allow_fused;
    int max_cpis;
};

//! The same with range walk undone; see walk.h.
struct walk_spec : mtd_spec {
};

//! Output row r is Σ matrix[r][n]·x[n].
struct bank_spec {
    layout input;
    layout output;
    complex_taps matrix;
};

namespace cpu {
std::unique_ptr<transform> make(host, const mti_spec& spec);
std::unique_ptr<transform> make(host, const mean_spec& spec);
std::unique_ptr<transform> make(host, const mtd_spec& spec);
std::unique_ptr<transform> make(host, const walk_spec& spec);
std::unique_ptr<transform> make(host, const bank_spec& spec);
} // namespace cpu

namespace cuda {
std::unique_ptr<transform> make(const context& gpu, const mti_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const mean_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const mtd_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const walk_spec& spec);
std::unique_ptr<transform> make(const context& gpu, const bank_spec& spec);
//! For the sizes that the fused kernel doesn't take.
std::unique_ptr<transform> make_with_cufft(const context& gpu, const mtd_spec& spec);
} // namespace cuda

} // namespace gr::gpuradar::engine
