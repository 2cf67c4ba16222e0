# SPDX-License-Identifier: GPL-3.0-or-later
# UHD loads every file under UHD_MODULE_PATH, so the module has a folder to itself.
add_library(mock_uhd MODULE air.cc device.cc radio.cc)
target_include_directories(mock_uhd SYSTEM PRIVATE ${UHD_INCLUDE_DIRS})
target_link_libraries(mock_uhd PRIVATE ${UHD_LIBRARIES} Boost::headers Threads::Threads)
target_compile_options(mock_uhd PRIVATE -Wall -Wextra)
set_target_properties(mock_uhd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/uhd_modules)
