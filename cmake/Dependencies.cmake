# SPDX-License-Identifier: GPL-3.0-or-later
if(POLICY CMP0167)
    cmake_policy(SET CMP0167 NEW) # Boost's own package file, as CMake is dropping FindBoost
endif()

if(ENABLE_PYTHON AND NOT Python3_EXECUTABLE)
    # The first python3 on the PATH needn't be GNU Radio's. That one is beside its programs.
    find_program(GNURADIO_CONFIG_INFO gnuradio-config-info REQUIRED)
    get_filename_component(gnuradio_programs ${GNURADIO_CONFIG_INFO} DIRECTORY)
    find_program(Python3_EXECUTABLE python3 HINTS ${gnuradio_programs} REQUIRED)
endif()
set(PYTHON_EXECUTABLE ${Python3_EXECUTABLE})

set(gpuradar_python ${ENABLE_PYTHON}) # GNU Radio's package sets this variable to its own choice
find_package(Gnuradio 3.10 REQUIRED)
set(ENABLE_PYTHON ${gpuradar_python})

find_package(Boost 1.71 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_LIBRARY fftw3f REQUIRED)
find_library(FFTW_THREADS_LIBRARY fftw3f_threads REQUIRED)

if(ENABLE_PYTHON)
    find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
    find_package(pybind11 REQUIRED)
endif()
