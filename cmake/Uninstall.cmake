# SPDX-License-Identifier: GPL-3.0-or-later
# Run in a build folder: removes what it last installed.
file(STRINGS install_manifest.txt installed ENCODING UTF-8)
foreach(path IN LISTS installed)
    message(STATUS "Removing: $ENV{DESTDIR}${path}")
    # Python's caches go with the package, whose folder could still be imported without its files.
    string(REGEX REPLACE "(/gnuradio/gpuradar)/__init__\\.py$" "\\1" path "${path}")
    execute_process(COMMAND rm -rf "$ENV{DESTDIR}${path}" COMMAND_ERROR_IS_FATAL ANY)
endforeach()
