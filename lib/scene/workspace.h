// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/fourier.h"
#include "scene/random.h"

#include <Eigen/Core>
#include <fftw3.h>

#include <memory>

namespace gr::gpuradar::simulation {

//! A row of complex values that is filled with scatterers and transformed in place, unscaled.
class workspace
{
public:
    explicit workspace(size_t size)
        : d_size(static_cast<int>(size)), d_values(fftwf_alloc_complex(size), fftwf_free),
          d_forward(plan(FFTW_FORWARD), fftwf_destroy_plan),
          d_backward(plan(FFTW_BACKWARD), fftwf_destroy_plan)
    {
    }

    int size() const { return d_size; }
    Eigen::Map<Eigen::VectorXcf> values()
    {
        return {reinterpret_cast<std::complex<float>*>(d_values.get()), d_size};
    }
    void forward() { fftwf_execute(d_forward.get()); }
    void backward() { fftwf_execute(d_backward.get()); }

    //! Puts complex Gaussian values, of rms \p amplitudes, \p spacing apart, and zeros between.
    void scatter(const Eigen::VectorXf& amplitudes, int spacing, random_stream& random)
    {
        Eigen::VectorXcf drawn = Eigen::VectorXcf::Zero(amplitudes.size());
        random.add_gaussian(reinterpret_cast<float*>(drawn.data()), 2 * drawn.size(), M_SQRT1_2);
        values().setZero();
        for (Eigen::Index n = 0; n < drawn.size(); ++n)
            values()[n * spacing] = amplitudes[n] * drawn[n];
    }

private:
    fftwf_plan plan(int sign)
    {
        if (!d_values)
            throw std::bad_alloc();
        return fftwf_plan_dft_1d(d_size, d_values.get(), d_values.get(), sign, FFTW_ESTIMATE);
    }

    int d_size;
    std::unique_ptr<fftwf_complex, void (*)(void*)> d_values;
    std::unique_ptr<fftwf_plan_s, void (*)(fftwf_plan)> d_forward, d_backward;
};

//! The real and imaginary parts of \p count values, in turn.
inline Eigen::Map<Eigen::VectorXf> parts_of(std::complex<float>* values, Eigen::Index count)
{
    return {reinterpret_cast<float*>(values), 2 * count};
}

//! Fills \p values with exp(j2π·(first + n·step)).
inline void fill_tone(Eigen::VectorXcf& values, double first, double step)
{
    std::complex<double> now = design::phasor(first);
    const std::complex<double> turn = design::phasor(step);
    for (Eigen::Index n = 0; n < values.size(); ++n, now *= turn)
        values[n] = std::complex<float>(now);
}

} // namespace gr::gpuradar::simulation
