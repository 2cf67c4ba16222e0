# SPDX-License-Identifier: GPL-3.0-or-later
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-gpuradar)

install(TARGETS gnuradio-gpuradar EXPORT gnuradio-gpuradar)
install(DIRECTORY include/gnuradio TYPE INCLUDE)
install(EXPORT gnuradio-gpuradar NAMESPACE gnuradio:: FILE gnuradio-gpuradarTargets.cmake
        DESTINATION ${package_dir})
write_basic_package_version_file(gnuradio-gpuradarConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/gnuradio-gpuradarConfig.cmake
              ${PROJECT_BINARY_DIR}/gnuradio-gpuradarConfigVersion.cmake
        DESTINATION ${package_dir})
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC)
add_custom_target(uninstall COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_DIR}/Uninstall.cmake VERBATIM)

if(ENABLE_PYTHON)
    install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks
            FILES_MATCHING PATTERN "*.yml")
    install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/examples/gpuradar)
    # Installed programs name GNU Radio's Python, whatever is first on the PATH.
    file(GLOB programs CONFIGURE_DEPENDS apps/*.py)
    foreach(program IN LISTS programs)
        get_filename_component(name ${program} NAME)
        file(READ ${program} text)
        string(REPLACE "#!/usr/bin/env python3" "#!${Python3_EXECUTABLE}" text "${text}")
        file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/apps/${name} CONTENT "${text}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program})
        install(PROGRAMS ${PROJECT_BINARY_DIR}/apps/${name} TYPE BIN)
    endforeach()
endif()
