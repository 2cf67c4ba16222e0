// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <ucontext.h>
#include <vector>

// Enough of CUDA to run a kernel that uses no warp functions on the CPU. A block's threads take
// turns, each running up to its next barrier.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,cppcoreguidelines-macro-usage)
#define __host__
#define __device__
#define __forceinline__ inline

namespace gr::gpuradar::engine::cuda {

struct float2 {
    float x, y;
};

struct float4 {
    float x, y, z, w;
};

struct index3 {
    unsigned x, y, z;
};

using std::max;
using std::min;

inline index3 threadIdx, blockIdx;
inline ucontext_t* current_thread;
inline ucontext_t block_scheduler;

inline void __syncthreads() { swapcontext(current_thread, &block_scheduler); }
inline void __syncwarp() { __syncthreads(); }
inline int __ffs(unsigned bits) { return __builtin_ffs(static_cast<int>(bits)); }
inline void atomicOr(unsigned* word, unsigned bits) { *word |= bits; }
inline void atomicAdd(unsigned* word, unsigned more) { *word += more; }

template <typename T>
T __ldg(const T* from)
{
    return *from;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,cppcoreguidelines-macro-usage)

inline void run_block(index3 block, unsigned threads, const std::function<void()>& kernel)
{
    constexpr size_t stack = 1 << 15;
    static const std::function<void()>* body;
    static unsigned ended;
    body = &kernel;
    ended = 0;
    blockIdx = block;
    std::vector<char> stacks(threads * stack);
    std::vector<ucontext_t> contexts(threads);
    for (unsigned i = 0; i < threads; ++i) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack = {&stacks[i * stack], 0, stack};
        contexts[i].uc_link = &block_scheduler;
        makecontext(
            &contexts[i],
            [] {
                (*body)();
                ++ended;
            },
            0);
    }
    while (ended == 0) // NOLINT(bugprone-infinite-loop): the threads count it
        for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
            swapcontext(&block_scheduler, current_thread = &contexts[threadIdx.x]);
}

} // namespace gr::gpuradar::engine::cuda
