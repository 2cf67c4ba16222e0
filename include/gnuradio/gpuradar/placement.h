// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/api.h>

#include <cstddef>
#include <string>
#include <vector>

namespace gr::gpuradar {

//! Where a block runs. Samples stay in GPU memory between blocks that have the same placement.
struct placement {
    //! "cuda", "cpu", or "auto" for CUDA where a device works. "cpu_staged" is for tests: the CPU's
    //! engines behind the rings and copies that a GPU has.
    std::string backend = "auto";
    int device = 0; //!< the CUDA device
    int lane = 0;   //!< lanes of one device have separate streams, and so overlap
};

struct cuda_device {
    std::string name;
    size_t memory;           //!< bytes
    int capability;          //!< 75 for sm_75
    bool integrated = false; //!< its memory is the host's, as on a Jetson
};

struct layout;

//! The bytes that a stream takes.
struct stream_memory {
    size_t cpi;
    size_t ring;   //!< that holds it between two blocks
    size_t upload; //!< that a framer takes from the host at a time
};

//! What \p stream takes on a GPU that has \p gpu_memory bytes, or on the CPU if that is 0.
GPURADAR_API stream_memory memory_of(const layout& stream, size_t gpu_memory = 0);

//! The CUDA devices, by number. Empty without a driver, or in a build without CUDA.
GPURADAR_API std::vector<cuda_device> cuda_devices();

//! Why "auto" takes the CPU on \p device; empty if it takes CUDA.
GPURADAR_API std::string why_not_cuda(int device = 0);

//! The bytes of GPU memory that blocks hold now, on all devices.
GPURADAR_API size_t gpu_memory_held();

} // namespace gr::gpuradar
