// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

// The structures that the DLPack protocol passes in a capsule named "dltensor".
namespace gr::gpuradar::bindings::dlpack {

inline constexpr const char* capsule_name = "dltensor";
inline constexpr int32_t on_cpu = 1, on_cuda = 2;
inline constexpr uint8_t float_code = 2, complex_code = 5;

struct tensor {
    void* data;
    int32_t device_type;
    int32_t device;
    int32_t dimensions;
    uint8_t type_code;
    uint8_t bits;
    uint16_t lanes;
    int64_t* shape;
    int64_t* strides; //!< in elements; null if the array is contiguous
    uint64_t byte_offset;
};

struct managed_tensor {
    tensor array;
    void* manager;
    void (*deleter)(managed_tensor*);
};

} // namespace gr::gpuradar::bindings::dlpack
