# SPDX-License-Identifier: GPL-3.0-or-later
"""In a build folder: the installed gnuradio package, with this folder searched first."""

from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)
