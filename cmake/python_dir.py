# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints where Python packages go, relative to the prefix that is given."""

import site
import sys
from pathlib import Path

prefix = Path(sys.argv[1])
folders = [Path(folder) for folder in site.getsitepackages()]
searched = [
    folder.relative_to(prefix) for folder in folders if folder.is_relative_to(prefix / "lib")
]
print(searched[0] if searched else "lib/python{}.{}/site-packages".format(*sys.version_info))
