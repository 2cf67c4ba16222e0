// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/block_fft.cuh"
#include "dsp/tables.h"

namespace gr::gpuradar::engine::cuda {

//! The twiddles that block_fft<length, per_thread> takes.
inline complex_floats twiddle_table(int length, int per_thread)
{
    complex_taps table;
    for (int done = per_thread; done < length; done *= per_thread) {
        const int radix = std::min(per_thread, length / done);
        for (int power = 1; power < radix; power += has_all_twiddles(radix, done) ? 1 : power)
            for (int j = 0; j < done; ++j)
                table.push_back(std::polar(1.0, -2 * M_PI * power * j / (done * radix)));
    }
    return to_floats(table);
}

} // namespace gr::gpuradar::engine::cuda
