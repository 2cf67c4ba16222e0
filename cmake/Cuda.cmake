# SPDX-License-Identifier: GPL-3.0-or-later
include(CheckLanguage)
include(${CMAKE_CURRENT_LIST_DIR}/CudaChoice.cmake)

# The nvcc that CMake would take. It isn't cached, so a toolkit that comes later is found.
function(gpuradar_find_nvcc out)
    if(CMAKE_CUDA_COMPILER)
        list(GET CMAKE_CUDA_COMPILER 0 nvcc_program)
    elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
        get_filename_component(nvcc_program "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS flags)
    else()
        find_program(nvcc_program nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
    endif()
    set(${out} "${nvcc_program}" PARENT_SCOPE)
endfunction()

set(GPURADAR_HAS_CUDA OFF CACHE INTERNAL "Whether the CUDA back end is built")
if(NOT ENABLE_CUDA)
    message(STATUS "CUDA back end: turned off")
    return()
endif()

set(wanted_gpus "$ENV{CUDAARCHS}")
unset(ENV{CUDAARCHS}) # or CMake would take its "native" too
if(DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(wanted_gpus "${CMAKE_CUDA_ARCHITECTURES}")
endif()

gpuradar_find_nvcc(nvcc)
set(chosen_gpus "")
if(nvcc)
    gpuradar_choose_architectures(chosen_gpus "${nvcc}" "${wanted_gpus}")
else()
    message(NOTICE "There is no nvcc on the PATH or in CUDACXX.")
endif()

if(NOT chosen_gpus STREQUAL "" AND NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE) # or an earlier failure would stand
    check_language(CUDA)
    if(NOT CMAKE_CUDA_COMPILER)
        message(NOTICE "${nvcc} can't compile a test program; see the logs in CMakeFiles. If g++ "
                       "is too new for it, CUDAHOSTCXX can name another.")
        set(chosen_gpus "")
    endif()
endif()
if(chosen_gpus STREQUAL "")
    message(NOTICE "This build has only the CPU back end.")
    return()
endif()

set(CMAKE_CUDA_ARCHITECTURES "${chosen_gpus}" CACHE STRING "The GPUs to build for" FORCE)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(GPURADAR_HAS_CUDA ON CACHE INTERNAL "Whether the CUDA back end is built")
message(STATUS "CUDA back end: ${CUDAToolkit_VERSION}, for ${CMAKE_CUDA_ARCHITECTURES}")
