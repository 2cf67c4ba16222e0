# SPDX-License-Identifier: GPL-3.0-or-later
# Someone else's project, built against the installed module.
cmake_minimum_required(VERSION 3.22)
project(find_target LANGUAGES CXX C)

find_package(gnuradio-gpuradar 1.0 REQUIRED)
add_executable(find_target find_target.cc)
target_link_libraries(find_target PRIVATE gnuradio::gnuradio-gpuradar)
