# SPDX-License-Identifier: GPL-3.0-or-later
find_package(Boost REQUIRED COMPONENTS unit_test_framework)
find_package(Gnuradio REQUIRED COMPONENTS blocks)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(gpuradar_tests ${sources} ../promises/cpp_user.cc)
target_link_libraries(gpuradar_tests PRIVATE gpuradar-objects gnuradio::gnuradio-blocks
                                             Boost::unit_test_framework)
target_compile_definitions(gpuradar_tests PRIVATE BOOST_TEST_DYN_LINK)
target_compile_options(gpuradar_tests PRIVATE -Wall -Wextra)
set_source_files_properties(test_fused_kernel.cc PROPERTIES
    COMPILE_OPTIONS "-Wno-unknown-pragmas;-fno-strict-aliasing;-O1")
add_test(NAME gpuradar_tests COMMAND gpuradar_tests)

# The transport's tests with only what they need, for a quick build under ThreadSanitizer.
set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB transport CONFIGURE_DEPENDS ${lib}/core/*.cc ${lib}/transport/*.cc ${lib}/device/*.cc
     ${lib}/device/cpu/*.cc)
add_executable(gpuradar_transport_tests EXCLUDE_FROM_ALL main.cc test_transport.cc ${transport}
    ${lib}/device/cuda/absent.cc ${lib}/stages/doppler/cpu.cc)
target_include_directories(gpuradar_transport_tests PRIVATE
    $<TARGET_PROPERTY:gpuradar-objects,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(gpuradar_transport_tests PRIVATE gnuradio::gnuradio-blocks Boost::unit_test_framework
    $<TARGET_PROPERTY:gpuradar-objects,INTERFACE_LINK_LIBRARIES>)
target_compile_definitions(gpuradar_transport_tests PRIVATE BOOST_TEST_DYN_LINK)

find_package(UHD QUIET)
if(UHD_FOUND)
    add_subdirectory(../mock_uhd mock_uhd)
endif()
