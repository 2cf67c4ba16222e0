// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/context.h"
#include "dsp/tables.h"

#include <cufft.h>
#include <stdexcept>
#include <string>

namespace gr::gpuradar::engine::cuda {

inline void check(cufftResult result, const char* what)
{
    if (result != CUFFT_SUCCESS)
        throw std::runtime_error("cuFFT error " + std::to_string(result) + " in " + what);
}

/*!
 * A fixed number of FFTs, in place in a scratch array that stays in the L2 cache. Work is taken a
 * group at a time, and a part-filled group runs whole: with one plan, a CPI's rounding can't depend
 * on its batch.
 */
class fft_group
{
public:
    enum class along { rows, columns };

    fft_group(const context& gpu, int length, size_t most_ffts, along direction)
        : d_gpu(gpu), d_size(group_size(length, most_ffts)),
          d_scratch(gpu.allocate<float2>(d_size * length)), d_plan(create_plan(gpu))
    {
        long long points = length;
        const bool strided = direction == along::columns;
        const long long stride = strided ? d_size : 1;
        const long long distance = strided ? 1 : length;
        size_t work_bytes = 0;
        check(cufftSetAutoAllocation(*d_plan, 0), "cufftSetAutoAllocation");
        check(cufftMakePlanMany64(*d_plan, 1, &points, &points, stride, distance, &points, stride,
                                  distance, CUFFT_C2C, d_size, &work_bytes),
              "cufftMakePlanMany64");
        d_work = gpu.allocate<std::byte>(work_bytes);
        check(cufftSetWorkArea(*d_plan, d_work.get()), "cufftSetWorkArea");
        check(cufftSetStream(*d_plan, gpu.enter()), "cufftSetStream");
    }

    size_t size() const { return d_size; }
    float2* scratch() const { return d_scratch.get(); }

    void transform(int direction)
    {
        d_gpu.enter();
        check(cufftExecC2C(*d_plan, scratch(), scratch(), direction), "cufftExecC2C");
    }

private:
    static size_t group_size(int length, size_t most_ffts)
    {
        constexpr size_t scratch_bytes = 20 << 20;
        const size_t fit = std::max<size_t>(scratch_bytes / (length * sizeof(float2)), 1);
        const size_t even = parts_of(most_ffts, parts_of(most_ffts, fit));
        return even > 32 ? round_up(even, 32) : even;
    }

    static std::shared_ptr<cufftHandle> create_plan(const context& gpu)
    {
        gpu.enter();
        cufftHandle plan = 0;
        check(cufftCreate(&plan), "cufftCreate");
        return {new cufftHandle(plan), [device = gpu.device](const cufftHandle* held) {
                    enter_to_release(device);
                    cufftDestroy(*held);
                    delete held;
                }};
    }

    context d_gpu;
    size_t d_size;
    std::shared_ptr<float2> d_scratch;
    std::shared_ptr<std::byte> d_work;
    std::shared_ptr<cufftHandle> d_plan;
};

} // namespace gr::gpuradar::engine::cuda
