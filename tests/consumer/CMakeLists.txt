# SPDX-License-Identifier: GPL-3.0-or-later
# Someone else's project, built against the installed module.
cmake_minimum_required(VERSION 3.22)
project(find_target LANGUAGES CXX C)

find_package(gnuradio-gpuradar 1.0 REQUIRED)
add_executable(find_target find_target.cc)
target_link_libraries(find_target PRIVATE gnuradio::gnuradio-gpuradar)

# A stage of one's own. With -DWITH_CUDA=ON it has its kernel too.
option(WITH_CUDA "Build the limiter with nvcc" OFF)
if(WITH_CUDA)
    enable_language(CUDA)
    set_source_files_properties(limiter.cc PROPERTIES LANGUAGE CUDA)
endif()
add_executable(limit_pulses limit_pulses.cc limiter.cc)
target_link_libraries(limit_pulses PRIVATE gnuradio::gnuradio-gpuradar)
