# SPDX-License-Identifier: GPL-3.0-or-later
find_package(Boost REQUIRED COMPONENTS unit_test_framework)
find_package(Gnuradio REQUIRED COMPONENTS blocks)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(gpuradar_tests ${sources})
target_link_libraries(gpuradar_tests PRIVATE gpuradar-objects gnuradio::gnuradio-blocks
                                             Boost::unit_test_framework)
target_compile_definitions(gpuradar_tests PRIVATE BOOST_TEST_DYN_LINK)
target_compile_options(gpuradar_tests PRIVATE -Wall -Wextra)
add_test(NAME gpuradar_tests COMMAND gpuradar_tests)

find_package(UHD QUIET)
if(UHD_FOUND)
    add_subdirectory(../mock_uhd mock_uhd)
endif()
