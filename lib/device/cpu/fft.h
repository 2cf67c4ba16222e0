// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cpu/rows.h"

#include <fftw3.h>
#include <stdexcept>
#include <string>
#include <volk/volk.h>
#include <volk/volk_alloc.hh>

namespace gr::gpuradar::engine::cpu {

// GNU Radio's own FFT blocks and ours may plan at the same time.
inline const bool planner_locked = (fftwf_make_planner_thread_safe(), true);

//! \p width FFTs side by side: element i of FFT j is at i · width + j.
class fft
{
public:
    fft(int length, int width, int sign)
        : in(size_t{1} * length * width), out(in.size()),
          // Estimated, not measured, so that every processor and every run rounds alike.
          d_plan(fftwf_plan_many_dft(1, &length, width, reinterpret_cast<fftwf_complex*>(in.data()),
                                     nullptr, width, 1,
                                     reinterpret_cast<fftwf_complex*>(out.data()), nullptr, width,
                                     1, sign, FFTW_ESTIMATE | FFTW_PRESERVE_INPUT),
                 fftwf_destroy_plan)
    {
        if (!d_plan)
            throw std::runtime_error("FFTW can't plan an FFT of " + std::to_string(length));
    }

    void run() { fftwf_execute(d_plan.get()); }

    //! The same, with the first \p count outputs at \p to.
    void run_into(sample* to, size_t count)
    {
        if (count == out.size() && fftwf_alignment_of(reinterpret_cast<float*>(to)) == 0)
            return fftwf_execute_dft(d_plan.get(), reinterpret_cast<fftwf_complex*>(in.data()),
                                     reinterpret_cast<fftwf_complex*>(to));
        run();
        std::copy_n(out.data(), count, to);
    }

    volk::vector<sample> in, out;

private:
    std::unique_ptr<fftwf_plan_s, void (*)(fftwf_plan)> d_plan;
};

} // namespace gr::gpuradar::engine::cpu
