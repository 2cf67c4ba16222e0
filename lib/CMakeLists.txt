# SPDX-License-Identifier: GPL-3.0-or-later
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.cu)
if(GPURADAR_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "/device/cuda/absent\\.cc$")
else()
    list(FILTER sources EXCLUDE REGEX "/device/cuda/[^/]*$|\\.cu$")
    list(APPEND sources device/cuda/absent.cc)
endif()

# Most of a file's compile time goes on GNU Radio's headers, so a folder's C++ is compiled as one unit.
foreach(source IN LISTS sources)
    if(source MATCHES "/lib/([a-z_/]+)/[^/]+\\.cc$")
        string(REPLACE / _ folder ${CMAKE_MATCH_1})
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
endforeach()

# The C++ tests link these objects, and so reach what the library doesn't export.
add_library(gpuradar-objects OBJECT ${sources})
set_target_properties(gpuradar-objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(gpuradar-objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(gpuradar-objects SYSTEM PUBLIC ${FFTW_INCLUDE_DIR})
target_link_libraries(gpuradar-objects PUBLIC
    gnuradio::gnuradio-runtime Volk::volk ${FFTW_THREADS_LIBRARY} ${FFTW_LIBRARY} Eigen3::Eigen
    Boost::headers fmt::fmt Threads::Threads)
target_compile_options(gpuradar-objects PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -fno-math-errno -fno-trapping-math>
    $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
if(GPURADAR_HAS_CUDA)
    target_compile_definitions(gpuradar-objects PUBLIC GPURADAR_HAS_CUDA)
    # The static runtime loads the driver when it is needed, so the module runs without one.
    target_link_libraries(gpuradar-objects PUBLIC CUDA::cudart_static CUDA::cufft CUDA::cublas
                                                  ${CMAKE_DL_LIBS})
    # The headers that NVRTC compiles, as pairs of a name and a text.
    set(embedded "")
    foreach(name device/cuda/arithmetic.cuh device/cuda/block_fft.cuh detect/hit_list.cuh
                 stages/cfar/fused_job.cuh stages/cfar/fused_kernel.cuh)
        file(READ ${name} text)
        string(APPEND embedded "{\"${name}\", R\"header(${text})header\"},\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
    endforeach()
    file(CONFIGURE OUTPUT embedded/embedded_headers.inc CONTENT "@embedded@" @ONLY)
    target_include_directories(gpuradar-objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endif()

add_library(gnuradio-gpuradar SHARED)
target_link_libraries(gnuradio-gpuradar
    PUBLIC gnuradio::gnuradio-runtime
    PRIVATE $<BUILD_INTERFACE:gpuradar-objects>)
target_include_directories(gnuradio-gpuradar PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gnuradio-gpuradar PUBLIC cxx_std_17)
set_target_properties(gnuradio-gpuradar PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH_USE_LINK_PATH ON)
