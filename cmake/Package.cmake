# SPDX-License-Identifier: GPL-3.0-or-later
# "cpack" in the build folder makes a .deb for the system that it was built on.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "") # the repository is the source
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The gr-gpuradar project" CACHE STRING "The .deb's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "GNU Radio blocks that turn a radar's samples into detections and plots,\non CUDA or on the CPU.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # and so run ldconfig
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gnuradio-dev)

if(ENABLE_PYTHON)
    # The compiled module loads only in the Python that it was built for.
    math(EXPR next_minor "${Python3_VERSION_MINOR} + 1")
    string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
        "python3 (>= 3.${Python3_VERSION_MINOR})" "python3 (<< 3.${next_minor})"
        gnuradio python3-numpy python3-dateutil python3-matplotlib python3-tqdm python3-pyqtgraph
        python3-scipy python3-h5py)
    if(Python3_VERSION VERSION_LESS 3.11)
        string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python3-tomli")
    endif()
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/prerm)
    set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", python3-distributed")
endif()
include(CPack)
