// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda/context.h"

#include <string>

struct CUmod_st;
struct CUfunc_st;

namespace gr::gpuradar::engine::cuda {

//! A kernel that was compiled while the program ran, loaded on one device.
class compiled_kernel
{
public:
    //! \p source defines an extern "C" kernel() of one argument. Null, with a warning, if it can't
    //! be compiled or loaded.
    static std::unique_ptr<compiled_kernel> make(const context& gpu, const std::string& source,
                                                 int threads, size_t shared_bytes);

    compiled_kernel(context gpu, const std::string& code, int threads, size_t shared_bytes);

    //! How many of its blocks the whole device runs at a time.
    int blocks_at_once() const { return d_blocks_at_once; }
    void launch(dim3 blocks, void* argument) const;

private:
    context d_gpu;
    int d_threads;
    size_t d_shared_bytes;
    std::shared_ptr<CUmod_st> d_module;
    CUfunc_st* d_function = nullptr;
    int d_blocks_at_once = 0;
};

} // namespace gr::gpuradar::engine::cuda
