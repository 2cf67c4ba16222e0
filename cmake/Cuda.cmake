# SPDX-License-Identifier: GPL-3.0-or-later
set(GPURADAR_HAS_CUDA OFF)
if(ENABLE_CUDA)
    if(NOT CMAKE_CUDA_COMPILER)
        unset(CMAKE_CUDA_COMPILER CACHE) # look again: a toolkit may have come since
    endif()
    include(CheckLanguage)
    check_language(CUDA)
endif()

if(ENABLE_CUDA AND CMAKE_CUDA_COMPILER)
    # Machine code for the usual cards, and PTX that the driver compiles for later ones.
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "The GPUs to build for")
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    set(CMAKE_CUDA_STANDARD 17)
    set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
    set(GPURADAR_HAS_CUDA ON)
    message(STATUS "CUDA back end: ${CUDAToolkit_VERSION}, for ${CMAKE_CUDA_ARCHITECTURES}")
else()
    message(STATUS "CUDA back end: left out, as it is turned off or nvcc isn't on the PATH")
endif()
