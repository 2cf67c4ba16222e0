# SPDX-License-Identifier: GPL-3.0-or-later
# Which GPUs to build for. Nothing here compiles, so it also runs under "cmake -P".

# Sets <out> to the matches of <pattern>'s group in what a command prints; to none if it fails.
function(gpuradar_numbers_from out pattern)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text RESULT_VARIABLE failed ERROR_QUIET)
    set(numbers "")
    if(NOT failed)
        string(REGEX MATCHALL "${pattern}" numbers "${text}")
        list(TRANSFORM numbers REPLACE "${pattern}" "\\1")
    endif()
    set(${out} "${numbers}" PARENT_SCOPE)
endfunction()

# Machine code for the usual cards, and PTX that the driver compiles for later ones.
function(gpuradar_usual_architectures out)
    set(usual 75-real 80-real 90)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
        list(INSERT usual 2 87-real) # Jetson Orin can't run the machine code of 80
    endif()
    set(${out} "${usual}" PARENT_SCOPE)
endfunction()

# The architectures for those of <cards>, such as 61;86, that can run the kernels.
function(gpuradar_own_architectures out nvcc cards)
    gpuradar_numbers_from(known "compute_([0-9]+)" "${nvcc}" --list-gpu-arch)
    list(SORT known COMPARE NATURAL)
    set(own "")
    foreach(card IN LISTS cards)
        if(card LESS 75)
            message(NOTICE "A GPU is sm_${card}, and the CUDA back end needs sm_75 or later.")
        elseif(card IN_LIST known)
            list(APPEND own ${card}-real)
        else()
            foreach(architecture IN LISTS known)
                if(architecture LESS card)
                    set(nearest ${architecture})
                endif()
            endforeach()
            list(APPEND own ${nearest}-virtual)
            message(NOTICE "A GPU is sm_${card}, which is newer than ${nvcc}. The driver will "
                           "compile the PTX of ${nearest} for it, so the first run is slow to start.")
        endif()
    endforeach()
    list(REMOVE_DUPLICATES own)
    set(${out} "${own}" PARENT_SCOPE)
endfunction()

# Sets <out> to a value for CMAKE_CUDA_ARCHITECTURES, or says why there is none and empties it.
# <wanted> is such a value, or empty, or "native". CMake's own "native" needs 3.24, and fails on a
# card that the toolkit doesn't know.
function(gpuradar_choose_architectures out nvcc wanted)
    set(${out} "" PARENT_SCOPE)
    gpuradar_numbers_from(release "release ([0-9]+\\.[0-9]+)" "${nvcc}" --version)
    if(NOT release)
        message(NOTICE "${nvcc} doesn't run, or isn't nvcc.")
        return()
    elseif(release VERSION_LESS 12)
        message(NOTICE "${nvcc} is of CUDA ${release}, and the CUDA back end needs 12 or later. "
                       "CUDACXX can name another nvcc.")
        return()
    endif()

    set(cards "")
    if(wanted STREQUAL native)
        gpuradar_numbers_from(cards "([0-9]+\\.[0-9])"
                              nvidia-smi --query-gpu=compute_cap --format=csv,noheader)
        string(REPLACE "." "" cards "${cards}")
        list(REMOVE_DUPLICATES cards)
    endif()
    if(cards)
        gpuradar_own_architectures(wanted "${nvcc}" "${cards}")
    elseif(wanted MATCHES "^(native)?$")
        gpuradar_usual_architectures(wanted)
    endif()
    set(${out} "${wanted}" PARENT_SCOPE)
endfunction()
