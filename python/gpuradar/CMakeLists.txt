# SPDX-License-Identifier: GPL-3.0-or-later
file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc)
pybind11_add_module(gpuradar_python MODULE NO_EXTRAS ${bindings})
set_target_properties(gpuradar_python PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
target_link_libraries(gpuradar_python PRIVATE gnuradio-gpuradar)
target_compile_definitions(gpuradar_python PRIVATE GPURADAR_VERSION="${PROJECT_VERSION}")
target_compile_options(gpuradar_python PRIVATE -Wall -Wextra -O1) # glue: quicker to compile

# pybind11 shares gr::block only between modules with the same ABI tags, and conda-forge's GNU Radio
# blanks some of them in its macros for modules.
file(READ ${Gnuradio_DIR}/GrPybind.cmake gnuradio_macros)
string(REGEX MATCHALL "PYBIND11_[A-Z_]+=\"\"" blank_tags "${gnuradio_macros}")
target_compile_definitions(gpuradar_python PRIVATE ${blank_tags})

# With <build>/python on PYTHONPATH, "from gnuradio import gpuradar" works before installing.
set(staged ${PROJECT_BINARY_DIR}/python/gnuradio)
set_target_properties(gpuradar_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${staged}/gpuradar)
file(RELATIVE_PATH source_from_staged ${staged}/gpuradar ${CMAKE_CURRENT_SOURCE_DIR})
configure_file(${PROJECT_SOURCE_DIR}/cmake/staged_gnuradio.py ${staged}/__init__.py COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/cmake/staged_gpuradar.py.in ${staged}/gpuradar/__init__.py @ONLY)

set(package_dir ${GR_PYTHON_DIR}/gnuradio/gpuradar)
cmake_path(ABSOLUTE_PATH package_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_dir)
file(RELATIVE_PATH library_from_package ${full_dir} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(gpuradar_python PROPERTIES INSTALL_RPATH "$ORIGIN/${library_from_package}")
install(TARGETS gpuradar_python DESTINATION ${package_dir})
install(DIRECTORY ./ DESTINATION ${package_dir} FILES_MATCHING PATTERN "*.py" PATTERN "*.toml"
        PATTERN bindings EXCLUDE PATTERN __pycache__ EXCLUDE)
