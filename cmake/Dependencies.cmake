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

if(ENABLE_PYTHON AND NOT GR_PYTHON_DIR)
    # Where that Python looks under the prefix, or else the usual place there. This comes before GNU
    # Radio's package, which would choose site-packages under /usr, where Debian's Python never looks.
    execute_process(
        COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/python_dir.py ${CMAKE_INSTALL_PREFIX}
        OUTPUT_VARIABLE GR_PYTHON_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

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
