// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/tables.h"

namespace gr::gpuradar::engine::cpu {

//! Zeroed floats that start on a cache line.
class column_buffer
{
public:
    explicit column_buffer(size_t floats) : d_lines(parts_of(floats, size_t{16})) {}
    float* data() { return reinterpret_cast<float*>(d_lines.data()); }

private:
    struct alignas(64) line {
        float values[16];
    };
    std::vector<line> d_lines;
};

//! FFTs of as many sequences as a vector has floats, in place, on an array of columns (vectors.h).
//! Every sequence goes through the same instructions, so its place in the vector doesn't matter.
class column_fft
{
public:
    //! Whether \p length, from 1 up, has no prime factor over 13.
    static bool takes(int length);

    column_fft(int length, int width);

    int length() const { return static_cast<int>(d_places.size()); }
    int width() const { return d_width; }
    //! The floats in length() columns.
    size_t size() const { return d_places.size() * 2 * d_width; }

    //! Leaves the bins out of order: see place().
    void forward(float* columns) const;
    //! The column in which forward() leaves \p bin.
    int place(int bin) const { return d_places[bin]; }
    //! A spectrum in the order of forward()'s bins.
    complex_floats placed(const complex_floats& spectrum) const;

    //! An FFT, a product with a placed() spectrum, and an unscaled inverse FFT.
    void filter(float* columns, const complex_floats& spectrum) const;

private:
    //! Splits each run of radix · stride columns into \c radix shorter transforms.
    struct pass {
        int radix, stride;
        complex_floats twiddles;
    };

    void descend(size_t level, float* columns, int count, const std::complex<float>* gains) const;

    int d_width;
    std::vector<pass> d_passes;
    std::vector<int> d_places;
};

} // namespace gr::gpuradar::engine::cpu
